"""Running a function of CUDA tensors again, without its Python.

One scene keeps a GPU busy for less time than Python takes to ask for the work. A CUDA graph asks
for all of it at once, but cannot hold a Taichi launch. So a recording is a list: a graph, a launch,
a graph, and so on.
"""

import warnings
from collections.abc import Callable

import torch
from torch import Tensor

from boxwright_kernels.runtime import launches_to


class Recording[Outputs]:
    """What `function` does to tensors of these shapes. It must have run on such tensors before.

    The function may not copy to or from the host, so nothing that it does depends on the values.
    """

    def __init__(self, function: Callable[..., Outputs], *inputs: Tensor) -> None:
        self._inputs = [tensor.clone() for tensor in inputs]
        self._steps: list[Callable[[], None]] = []
        self._pool = torch.cuda.graph_pool_handle()
        with torch.cuda.stream(torch.cuda.Stream()), launches_to(self._interrupt):
            self._begin_graph()
            try:
                self._outputs = function(*self._inputs)
            finally:
                self._end_graph()

    def __call__(self, *inputs: Tensor) -> Outputs:
        """The next call overwrites the outputs."""
        for kept, given in zip(self._inputs, inputs, strict=True):
            kept.copy_(given)
        for step in self._steps:
            step()
        return self._outputs

    def _interrupt(self, launch: Callable[[], None]) -> None:
        self._end_graph()
        self._steps.append(launch)
        self._begin_graph()

    def _begin_graph(self) -> None:
        self._graph = torch.cuda.CUDAGraph()
        self._graph.capture_begin(self._pool, capture_error_mode="thread_local")

    def _end_graph(self) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The CUDA Graph is empty")  # between two launches
            self._graph.capture_end()
        self._steps.append(self._graph.replay)
