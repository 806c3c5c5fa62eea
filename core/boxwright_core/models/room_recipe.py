"""What the room detectors that Boxwright trains have in common, so that one can start another."""

from msgspec.structs import replace

from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.cards import InputSpec, Suppression
from boxwright_core.models.set_abstraction import LevelSpec

INPUT = InputSpec(points=20_000, square_to_walls=True, floor="plane")
SUPPRESSION = Suppression(min_thickness=0.3, merge=True)
CLASSWISE_SUPPRESSION = replace(SUPPRESSION, max_overlap_across_classes=0.6)
BACKBONE = BackboneSpec(
    levels=(
        LevelSpec(2048, 0.2, 16, (32, 64)),
        LevelSpec(1024, 0.4, 16, (64, 128)),
        LevelSpec(512, 0.8, 16, (128, 128)),
        LevelSpec(256, 1.2, 16, (128, 256)),
    ),
    propagations=((256, 256), (192, 192)),
)
CLUSTERS = LevelSpec(512, 0.3, 16, (128, 192))
