"""The batch of each step. Only the step decides it, so a resumed run is the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxwright_core.arrays import Array
from boxwright_core.models.cards import Card
from boxwright_core.training.courses import Course
from boxwright_core.training.plan import Recipe


@dataclass(frozen=True)
class Batches:
    course: Course
    samples: Sequence[Any]
    card: Card
    recipe: Recipe

    def __getitem__(self, step: int) -> tuple[Array, ...]:
        recipe = self.recipe
        chosen = batch_indices(step, recipe.batch_size, len(self.samples), recipe.seed)
        random = np.random.default_rng([recipe.seed, 1, step])
        return self.course.batch([self.samples[index] for index in chosen], self.card, random)

    def feed(self, steps: range, device: torch.device) -> Iterator[tuple[Tensor, Any]]:
        """Each step's points and targets."""
        for step in steps:
            points, *targets = (torch.from_numpy(array).to(device) for array in self[step])
            yield points, self.course.targets(*targets)


def batch_indices(step: int, batch_size: int, count: int, seed: int) -> list[int]:
    """Each sample comes once an epoch."""
    first, last = step * batch_size, (step + 1) * batch_size - 1
    epochs = range(first // count, last // count + 1)
    order = np.concatenate([np.random.default_rng([seed, 0, e]).permutation(count) for e in epochs])
    return [int(index) for index in order[first % count :][:batch_size]]
