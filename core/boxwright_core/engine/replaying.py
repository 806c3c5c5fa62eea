"""Deciding which of a model's runs on a GPU are worth recording."""

from collections.abc import Callable, Sequence

from torch import Size, Tensor

from boxwright_kernels import Recording

MOST_SHAPES = 3  # each recording keeps its working memory


class Replayed:
    """A function of a batch, which is recorded when it meets a shape for the second time."""

    def __init__(self, function: Callable[[Tensor], Sequence[Tensor]]) -> None:
        self._function = function
        self._recent: dict[Size, Recording[Sequence[Tensor]] | None] = {}

    def __call__(self, batch: Tensor) -> Sequence[Tensor]:
        if batch.shape not in self._recent:
            outputs = self._function(batch)
            self._recent = dict([*self._recent.items(), (batch.shape, None)][-MOST_SHAPES:])
            return outputs
        recording = self._recent.pop(batch.shape) or Recording(self._function, batch)
        self._recent[batch.shape] = recording
        return [output.clone() for output in recording(batch)]
