"""The batch of each step. Only the step decides it, so a resumed run is the same."""

import multiprocessing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from boxwright_core.arrays import Array
from boxwright_core.models.cards import Card
from boxwright_core.training.courses import Course
from boxwright_core.training.plan import Recipe

MOST_WORKERS = 8


@dataclass(frozen=True)
class Batches(Dataset[tuple[Array, ...]]):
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
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            num_workers=_workers_for(device),
            pin_memory=device.type == "cuda",
            generator=torch.Generator(),  # or it would draw from the one that dropout uses
        )
        for batch in loader:
            points, *targets = (tensor.to(device, non_blocking=True) for tensor in batch)
            yield points, self.course.targets(*targets)


def batch_indices(step: int, batch_size: int, count: int, seed: int) -> list[int]:
    """Each sample comes once an epoch."""
    first, last = step * batch_size, (step + 1) * batch_size - 1
    epochs = range(first // count, last // count + 1)
    order = np.concatenate([np.random.default_rng([seed, 0, e]).permutation(count) for e in epochs])
    return [int(index) for index in order[first % count :][:batch_size]]


def _workers_for(device: torch.device) -> int:
    """A GPU learns from scenes faster than one core varies them.

    Only forked workers share the samples; any others would each need a copy of them all.
    """
    can_fork = multiprocessing.get_start_method() == "fork"
    if device.type == "cpu" or not can_fork or multiprocessing.current_process().daemon:
        return 0
    return min(torch.get_num_threads() - 1, MOST_WORKERS)
