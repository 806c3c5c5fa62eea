"""Simulated sweeps of a spinning LiDAR in streets, with boxes round cars, people and cyclists."""

from boxwright_core.synth.street.simulate import SimulatedSweep, simulate_street
from boxwright_core.synth.street.things import STREET_CLASSES

__all__ = ["STREET_CLASSES", "SimulatedSweep", "simulate_street"]
