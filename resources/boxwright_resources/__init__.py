"""Files that ship with Boxwright."""

from pathlib import Path

_ROOT = Path(__file__).parent

WEIGHTS_FOLDER = _ROOT / "weights"
SAMPLE_ROOM = _ROOT / "samples" / "sample-room.ply"
SAMPLE_ROOM_BOXES = _ROOT / "samples" / "sample-room.ply.boxwright.json"
ICON = _ROOT / "boxwright.svg"
