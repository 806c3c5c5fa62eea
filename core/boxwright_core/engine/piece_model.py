"""What classifiers and segmenters share: a network that runs on many small clouds of one size."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from boxwright_core.arrays import Floats
from boxwright_core.engine.inputs import ModelInput
from boxwright_core.engine.loaded import LoadedModel, in_file
from boxwright_core.models.backbone import Lap
from boxwright_core.models.family import Opinions
from boxwright_core.trace import Stage

POINTS_AT_ONCE = 16_384


class PieceModel(LoadedModel):
    def _opinions(self, pieces: Sequence[Floats], lap: Lap) -> Iterator[tuple[Any, Opinions]]:
        """Batch by batch, with the network's output."""
        size = max(1, POINTS_AT_ONCE // self.card.input.points)
        for start in range(0, len(pieces), size):
            with torch.inference_mode():
                output = self._forward(self._put(np.stack(pieces[start : start + size])), lap)
                opinions = self._family.decode(output, self._config)
            yield output, opinions

    def _placed_stages(self, output: Any, piece: ModelInput) -> list[Stage]:
        return [in_file(stage, piece) for stage in self._stages(output)]
