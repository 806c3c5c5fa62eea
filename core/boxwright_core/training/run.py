"""A whole training job: from a folder of labelled scans to a new weights file."""

import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from boxwright_core.boxes import class_indices
from boxwright_core.engine.devices import choose_device
from boxwright_core.engine.loading import runnable
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.datasets import LabelledScan, find_labelled_scans
from boxwright_core.models.cards import SUFFIX, Card, locate_weights
from boxwright_core.models.family import Weights
from boxwright_core.models.table import find_model, usual_model
from boxwright_core.models.weights import read_weights, write_weights
from boxwright_core.training.courses import COURSES, Course, Scans
from boxwright_core.training.plan import (
    METRICS,
    Job,
    Outcome,
    Progress,
    Reading,
    Recipe,
    Start,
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
    device = choose_device(job.device)
    settings = dict(job.settings)
    of_the_file = {"heading": settings.pop("heading")} if "heading" in settings else {}
    base = None if job.base is None else read_weights(locate_weights(job.base), of_the_file)
    scans, held_out = _split(job)
    model_id = job.model or (base and base.card.model)
    model = (
        find_model(model_id) if model_id else usual_model("detect", scans[0].scene().frame.place)
    )
    course, metric = COURSES[model.task], METRICS[model.task]
    start = starting_weights(model, course.classes(scans), base, settings, job.seed)
    if held_out and (class_indices(course.classes(held_out), start.card.classes) < 0).all():
        if job.validation is not None:
            raise BoxwrightError(f"{job.validation} holds none of the classes that are learnt")
        scans, held_out = scans + held_out, []
        start = starting_weights(model, course.classes(scans), base, settings, job.seed)
    kind = _kind_of_start(start, base)
    recipe = job.adjusted(usual_recipe(model, len(scans), kind))
    if model.task != "detect" and recipe.batch_size < 2:
        raise BoxwrightError(f"{model.title} normalises over a batch, which needs at least two")
    samples = _read_samples(course, scans, start.card, report)
    if not samples:
        raise BoxwrightError(f"no labelled box in {job.folder} holds enough points to learn from")

    def validate(weights: Weights, step: int) -> float | None:
        if not held_out:
            return None
        score = course.score(runnable(weights, job.device), held_out)
        report(Validated(step, score, metric))
        return score

    borrowed = base.tensors.keys() & start.tensors.keys() if base else set()
    trainer = Trainer(start, samples, recipe, device, borrowed)
    before = None if base is None or kind == "another model" else validate(base, 0)
    _step_to_the_end(trainer, job, _fingerprint(job, recipe, start, samples), report, validate)
    trainer.calibrate()
    after = validate(trainer.weights(), trainer.step)

    facts = {"steps": trainer.step, "scans": len(scans), f"held_out_{metric}": after}
    card = _card_of(job, start.card, msgspec.to_builtins(recipe) | facts)
    write_weights(Weights(card, trainer.weights().tensors), job.out)
    job.checkpoint.unlink()
    unchecked = sum(scan.unchecked for scan in (*scans, *held_out))
    return Outcome(job.out, len(scans), len(held_out), before, after, unchecked, metric)


def _read_samples(
    course: Course, scans: Scans, card: Card, report: Callable[[Progress], None]
) -> list[Any]:
    samples: list[Any] = []
    for done, scan in enumerate(scans, 1):
        samples += course.samples(scan, card)
        report(Reading(done, len(scans)))
    return samples


def _card_of(job: Job, start: Card, recipe: dict[str, Any]) -> Card:
    return msgspec.structs.replace(
        start,
        description=job.description or f"Trained on {counted(recipe['scans'], 'scan')}",
        licence=job.licence or start.licence,
        recipe=recipe if job.base is None else recipe | {"base": Path(job.base).name},
    )


def _kind_of_start(start: Weights, base: Weights | None) -> Start:
    if base is None:
        return "nothing"
    if base.card.model != start.card.model:
        return "another model"
    return "the same classes" if base.card.classes == start.card.classes else "new classes"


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
    scans = find_labelled_scans(job.folder, job.labels, job.label_format, read=job.read)
    if job.validation is not None:
        return scans, find_labelled_scans(job.validation, read=job.read)
    count = min(max(1, int(HELD_OUT_SHARE * len(scans))), MOST_HELD_OUT, len(scans) - 1)
    order = np.random.default_rng(job.seed).permutation(len(scans)).tolist()
    # An empty scan gives no score, and against its own predictions a model looks better than it is.
    unfit = [(len(scan.boxes()) == 0, scan.unchecked > 0) for scan in scans]
    held = set(sorted(order, key=unfit.__getitem__)[:count])
    return [s for i, s in enumerate(scans) if i not in held], [scans[i] for i in sorted(held)]


def _fingerprint(job: Job, recipe: Recipe, start: Weights, samples: Sequence[Any]) -> str:
    digest = hashlib.sha256(msgspec.json.encode([recipe, start.card, str(job.base)]))
    for sample in samples:
        for array in (sample.points[:16], sample.classes, getattr(sample, "boxes", np.empty(0))):
            digest.update(array.tobytes())
    return digest.hexdigest()
