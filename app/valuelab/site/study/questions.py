"""Predictions, checks, questions with a model answer, and recall cards, as HTML. static/features/study runs them."""

from __future__ import annotations

import json
from collections.abc import Callable

from valuelab.cache import digest
from valuelab.lessons.blocks import ANSWERED, CHOSEN, Block
from valuelab.site import templates
from valuelab.site.callouts import LABELS
from valuelab.site.study import wording


def answer_key(block: Block) -> str:
    """What an answer is saved under.

    A choice means something only beside the question and options that it was made from, so its key changes
    with their words and with which is right. Their order and their feedback don't matter.
    """
    if block.kind not in CHOSEN:
        return block.id
    question, options = block.choices()
    offered = {wording.text(option.tokens): option.right for option in options}
    if len(offered) < len(options) or "" in offered:
        raise block.error(f"Each option of this {block.kind} needs words of its own.")
    edition = digest(json.dumps([wording.text(question), offered], sort_keys=True))
    return f"{block.id}@{edition[:10]}"


def _render(block: Block) -> str:
    question, reply = block.choices() if block.kind in CHOSEN else block.halves()
    return templates.render(
        "study/question.html",
        block=block,
        label=LABELS[block.kind],
        key=answer_key(block),
        question=question,
        text=wording.text,
        **{"options" if block.kind in CHOSEN else "answer": reply},
    )


BLOCKS: dict[str, Callable[[Block], str]] = dict.fromkeys((*CHOSEN, *ANSWERED), _render)
