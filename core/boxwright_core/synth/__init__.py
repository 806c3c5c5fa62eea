"""Simulated scans of furnished rooms, with boxes and per-point labels."""

from boxwright_core.synth.library import MeshLibrary
from boxwright_core.synth.places import PLACES
from boxwright_core.synth.simulate import SimulatedScan, simulate_room
from boxwright_core.synth.vocabulary import CLASSES, PARTS

__all__ = ["CLASSES", "PARTS", "PLACES", "MeshLibrary", "SimulatedScan", "simulate_room"]
