"""Adam for a stack of agents, whose variants may have different step sizes."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from valuelab.backend.stack import Stack


class Adam:
    """The kernel of `torch.optim.Adam(fused=True)`. That class's bookkeeping costs more than a small update."""

    saved = ("means", "squares", "count")

    def __init__(self, parameters: Sequence[Tensor], stack: Stack) -> None:
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.count = parameters[0].new_zeros(())
        self.spans = [
            (
                span,
                settings,
                [[each.detach()[span] for each in kind] for kind in (parameters, self.means, self.squares)],
            )
            for span, settings in stack.spans("step_size", "anneal")
        ]

    def step(self, gradients: Sequence[Tensor], progress: float) -> None:
        self.count += 1
        gradients = [gradient.contiguous() for gradient in gradients]  # the kernel reads memory in order
        for span, settings, (parameters, means, squares) in self.spans:
            torch._fused_adam_(
                parameters,
                gradients if len(self.spans) == 1 else [gradient[span] for gradient in gradients],
                means,
                squares,
                [],
                [self.count] * len(parameters),
                lr=settings.step_size * (1 - progress if settings.anneal else 1),
                beta1=0.9,
                beta2=0.999,
                weight_decay=0.0,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )
