"""One worker serves a whole lecture, so nothing that a model remembers may grow without limit."""

import sys

from support import frames

from valuelab import registry


def test_only_a_memo_with_a_limit_grows_as_sliders_move(figure_id):
    model = registry.model_of(figure_id)
    sliders = [control for control in model.controls().values() if control.step]

    def sizes_after(share):
        values = {c.name: c.check(c.nearest(c.min + share * (c.max - c.min))) for c in sliders}
        next(frames.model(figure_id, **values).frames())
        modules = [each for name, each in sys.modules.items() if name.startswith("valuelab.figures.")]
        memos = [
            value for module in modules for value in vars(module).values() if hasattr(value, "cache_info")
        ]
        return {memo: memo.cache_info().currsize for memo in memos if memo.cache_info().maxsize is None}

    assert sizes_after(0.13) == sizes_after(0.37)
