"""The stages that every model with a PointNet++ backbone has."""

from torch import Tensor

from boxwright_core.arrays import Array
from boxwright_core.models.backbone import BackboneSpec, Seeds
from boxwright_core.models.set_abstraction import Level, LevelSpec
from boxwright_core.trace import SCENE, Balls, Links, Points, Stage


def first_scene(batch: Tensor) -> Array:
    return batch[0].numpy(force=True)


def ball_stage(
    key: str, title: str, caption: str, level: Level, spec: LevelSpec, *, source: str
) -> Stage:
    members, counts = first_scene(level.groups.indices), first_scene(level.groups.counts)
    balls = Balls(first_scene(level.xyz), spec.radius)
    links = (Links.grouped(source, members, counts),)
    return Stage(key, title, caption, balls, {"members": counts.astype(float)}, links)


def backbone_stages(seeds: Seeds, spec: BackboneSpec) -> list[Stage]:
    stages: list[Stage] = []
    for number, (level, level_spec) in enumerate(zip(seeds.levels, spec.levels, strict=True), 1):
        caption = f"Evenly spread centres each sum up what lies within {level_spec.radius:g} m."
        source = stages[-1].key if stages else SCENE
        stages.append(
            ball_stage(
                f"level-{number}", f"Level {number}", caption, level, level_spec, source=source
            )
        )
    caption = "Points of the scan that now carry what the network knows of their surroundings."
    links = (Links.one_each(SCENE, "picked", first_scene(seeds.indices)),)
    return [*stages, Stage("seeds", "Seeds", caption, Points(first_scene(seeds.xyz)), {}, links)]
