"""A whole training job: from a folder of labelled scans to a new weights file."""

import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import numpy as np

from boxwright_core.engine.detector import Detector
from boxwright_core.engine.devices import choose_device
from boxwright_core.engine.scoring import read_example, score
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.datasets import LabelledScan, find_labelled_scans
from boxwright_core.models.cards import SUFFIX, locate_weights
from boxwright_core.models.family import Weights
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import read_weights, write_weights
from boxwright_core.training.data import Sample, make_sample
from boxwright_core.training.plan import (
    Job,
    Outcome,
    Progress,
    Reading,
    Recipe,
    Stepped,
    Validated,
    usual_recipe,
)
from boxwright_core.training.start import starting_weights
from boxwright_core.training.trainer import Trainer
from boxwright_core.words import counted

HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 60
VALIDATIONS = 10
CHECKPOINT_SECONDS, CHECKPOINT_SHARE = 30, 0.1  # whichever passes first


def train(job: Job, report: Callable[[Progress], None] = lambda progress: None) -> Outcome:
    """Run `job`, or go on from its checkpoint. It never replaces a weights file."""
    if job.out.suffix != SUFFIX:
        raise BoxwrightError(f"cannot write {job.out}: the name of weights ends in {SUFFIX}")
    if job.out.exists():
        raise BoxwrightError(f"cannot write {job.out}: it exists, and weights are never replaced")
    model, device = find_model(job.model), choose_device(job.device)
    base = None if job.base is None else read_weights(locate_weights(job.base), model)
    scans, held_out = _split(job)
    start = starting_weights(model, (scan.boxes() for scan in scans), base, job.seed)
    adds_classes = base is not None and base.card.classes != start.card.classes
    usual = usual_recipe(len(scans), has_base=base is not None, adds_classes=adds_classes)
    recipe, samples = job.adjusted(usual), []
    for scan in scans:
        samples.append(make_sample(read_example(scan), start.card))
        report(Reading(len(samples), len(scans)))

    def validate(weights: Weights, step: int) -> float | None:
        if not held_out:
            return None
        evaluation = score(Detector(weights, job.device), map(read_example, held_out))
        report(Validated(step, evaluation.mean_average_precision[0]))
        return evaluation.mean_average_precision[0]

    trainer = Trainer(start, samples, recipe, device)
    before = None if base is None else validate(base, 0)
    _step_to_the_end(trainer, job, _fingerprint(job, recipe, start, samples), report, validate)
    after = validate(trainer.weights(), trainer.step)

    facts: dict[str, object] = {
        "steps": trainer.step,
        "scans": len(scans),
        "held_out_mAP@0.25": after,
    }
    if job.base is not None:
        facts["base"] = Path(job.base).name
    card = msgspec.structs.replace(
        start.card,
        description=job.description or f"Trained on {counted(len(scans), 'scan')}",
        licence=job.licence or start.card.licence,
        recipe=msgspec.to_builtins(recipe) | facts,
    )
    write_weights(Weights(card, trainer.weights().tensors), job.out)
    job.checkpoint.unlink()
    unchecked = sum(scan.unchecked for scan in (*scans, *held_out))
    return Outcome(job.out, len(scans), len(held_out), before, after, unchecked)


def _step_to_the_end(
    trainer: Trainer,
    job: Job,
    fingerprint: str,
    report: Callable[[Progress], None],
    validate: Callable[[Weights, int], object],
) -> None:
    checkpoint = job.checkpoint
    if checkpoint.exists():
        trainer.load_checkpoint(checkpoint, fingerprint)

    def periods() -> tuple[float, ...]:
        return trainer.fraction_done // CHECKPOINT_SHARE, trainer.seconds // CHECKPOINT_SECONDS

    trainer.save_checkpoint(checkpoint, fingerprint)  # an unwritable folder shows now, not later
    mark = time.perf_counter()
    while (was_done := trainer.fraction_done) < 1:
        was_in = periods()
        loss = trainer.take_step()
        last_mark, mark = mark, time.perf_counter()
        trainer.seconds += mark - last_mark
        done = trainer.fraction_done
        if periods() != was_in:
            trainer.save_checkpoint(checkpoint, fingerprint)
        rate = trainer.step * trainer.recipe.batch_size / trainer.seconds
        report(Stepped(trainer.step, done, loss, rate, trainer.seconds * (1 - done) / done))
        if done < 1 and int(done * VALIDATIONS) > int(was_done * VALIDATIONS):
            validate(trainer.weights(), trainer.step)


def _split(job: Job) -> tuple[list[LabelledScan], list[LabelledScan]]:
    """The scans to learn from, and those to score on."""
    scans = find_labelled_scans(job.folder, job.labels, job.label_format)
    if job.validation is not None:
        return scans, find_labelled_scans(job.validation)
    count = min(max(1, int(HELD_OUT_SHARE * len(scans))), MOST_HELD_OUT, len(scans) - 1)
    order = np.random.default_rng(job.seed).permutation(len(scans)).tolist()
    # Scored against its own predictions, the old model would look better than it is.
    held = set(sorted(order, key=lambda index: scans[index].unchecked > 0)[:count])
    return [s for i, s in enumerate(scans) if i not in held], [scans[i] for i in sorted(held)]


def _fingerprint(job: Job, recipe: Recipe, start: Weights, samples: Sequence[Sample]) -> str:
    digest = hashlib.sha256(msgspec.json.encode([recipe, start.card, str(job.base)]))
    for sample in samples:
        for array in (sample.points[:16], sample.boxes, sample.classes):
            digest.update(array.tobytes())
    return digest.hexdigest()
