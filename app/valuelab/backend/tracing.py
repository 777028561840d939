"""Record a function's tensor operations once, and then run them without Python or autograd between them.

For a small network, those two cost several times the arithmetic. The same kernels run in the same order, so
the results are the same to the last bit, and no compiler is needed.
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

Inputs = Sequence[Tensor | None]
Function = Callable[[Inputs], tuple[Tensor, ...]]
PATIENCE = 2000  # calls before tracing, which costs about as much as it saves over that many
AVAILABLE = hasattr(torch.jit, "trace")  # it is deprecated, though its successors all need a compiler
_one_at_a_time = threading.Lock()  # tracing changes global state, and a Dask worker has several threads


class Traced:
    """A function of tensors whose shapes follow the first's. Any others that it reads may change only in place."""

    def __init__(self, function: Function) -> None:
        self.function, self.calls = function, 0
        self.scripts: dict[torch.Size, Callable[..., tuple[Tensor, ...]]] = {}

    def __call__(self, inputs: Inputs) -> tuple[Tensor, ...]:
        self.calls += 1
        if self.calls <= PATIENCE or not AVAILABLE:
            return self.function(inputs)
        tensors = tuple(each for each in inputs if each is not None)
        if (script := self.scripts.get(tensors[0].shape)) is None:
            script = self.scripts[tensors[0].shape] = self._trace(inputs, tensors)
        with torch.inference_mode(), torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            return script(*tensors)

    def _trace(self, inputs: Inputs, tensors: tuple[Tensor, ...]) -> Callable[..., tuple[Tensor, ...]]:
        from torch.fx.experimental.proxy_tensor import make_fx

        def of_tensors(*given: Tensor) -> tuple[Tensor, ...]:
            remaining = iter(given)
            return self.function([None if each is None else next(remaining) for each in inputs])

        with _one_at_a_time, warnings.catch_warnings(action="ignore"):
            module = make_fx(of_tensors)(*tensors)  # this unfolds the backward pass into plain operations too
            for node in module.graph.find_nodes(op="call_function", target=torch.ops.aten.detach.default):
                node.replace_all_uses_with(node.args[0])
            module.graph.eliminate_dead_code()
            module.recompile()
            with torch.no_grad():
                return torch.jit.trace(module, tensors, check_trace=False).forward  # type: ignore[no-untyped-call]
