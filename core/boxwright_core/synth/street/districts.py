"""The kinds of street, and what each one is likely to hold."""

from typing import NamedTuple

from boxwright_core.synth.geometry import Span
from boxwright_core.synth.street import people, plants, structures, vehicles
from boxwright_core.synth.street.site import Mix

TRAFFIC: Mix = {vehicles.car: 86, vehicles.van: 6, vehicles.truck: 5, vehicles.bus: 3}
PARKED: Mix = {vehicles.car: 89, vehicles.van: 5, vehicles.trailer: 2, structures.skip: 2}
ON_FOOT: Mix = {people.pedestrian: 1}
RIDING: Mix = {people.cyclist: 1}
HOUSES: Mix = {structures.building: 1}
VERGES: Mix = {structures.bollard: 3, structures.sign: 1, plants.tree: 2}
FURNITURE: Mix = {
    structures.pole: 6,
    structures.sign: 5,
    structures.bollard: 4,
    structures.cabinet: 3,
    structures.bins: 3,
    structures.bench: 1,
    structures.jumble: 3,
    people.bicycle: 2,
    people.bicycle_rack: 1.5,
    plants.tree: 6,
    plants.sapling: 2,
    plants.bush: 2,
}
WILDS: Mix = {
    plants.tree: 6,
    plants.bush: 6,
    plants.shrub: 4,
    plants.sapling: 2,
    plants.thicket: 3,
    plants.tall_grass: 4,
    structures.heap: 1,
    structures.sign: 1,
}
YARDS: Mix = {
    **FURNITURE,
    **WILDS,
    plants.hedge: 3,
    structures.wall: 2,
    structures.fence: 2,
    structures.shed: 2,
    structures.skip: 2,
    vehicles.trailer: 1,
}
_GARDEN_EDGES: Mix = {plants.hedge: 4, structures.fence: 4, structures.wall: 3, plants.shrub: 2}
_RAILS: Mix = {structures.guard_rail: 1}


class District(NamedTuple):
    """Single numbers are probabilities, and spans are drawn from."""

    share: float  # of all streets, in per cent
    lanes: tuple[int, int]  # the fewest and the most
    headway: Span  # between moving vehicles
    parking: float  # along a kerb
    car_park: float  # beside the road
    junction: float
    built_up: float
    setback: Span  # of the buildings from the pavement
    pavement: Span
    bank: Span
    border: Mix
    people: float  # scales how many there are


DISTRICTS = {
    "back street": District(
        share=18,
        lanes=(1, 1),
        headway=(20, 150),
        parking=0.65,
        car_park=0,
        junction=0.2,
        built_up=0.85,
        setback=(0, 3),
        pavement=(0.3, 1.6),
        bank=(-0.1, 0.5),
        border=_GARDEN_EDGES,
        people=0.8,
    ),
    "suburb": District(
        share=26,
        lanes=(1, 2),
        headway=(15, 110),
        parking=0.75,
        car_park=0.1,
        junction=0.35,
        built_up=0.9,
        setback=(0.5, 7),
        pavement=(0.5, 2.5),
        bank=(-0.3, 0.6),
        border=_GARDEN_EDGES,
        people=1,
    ),
    "town": District(
        share=20,
        lanes=(2, 4),
        headway=(3, 60),
        parking=0.6,
        car_park=0.12,
        junction=0.55,
        built_up=0.95,
        setback=(0, 1.5),
        pavement=(1.5, 6),
        bank=(0, 0.1),
        border=FURNITURE,
        people=2.2,
    ),
    "car parks": District(
        share=10,
        lanes=(1, 2),
        headway=(20, 120),
        parking=0.3,
        car_park=0.85,
        junction=0.3,
        built_up=0.6,
        setback=(2, 12),
        pavement=(0.5, 3),
        bank=(-0.3, 0.3),
        border=YARDS,
        people=1,
    ),
    "country": District(
        share=17,
        lanes=(2, 3),
        headway=(10, 90),
        parking=0.06,
        car_park=0.06,
        junction=0.25,
        built_up=0.15,
        setback=(6, 25),
        pavement=(0.3, 2.5),
        bank=(-2.5, 3.5),
        border=WILDS,
        people=0.4,
    ),
    "motorway": District(
        share=9,
        lanes=(3, 6),
        headway=(8, 70),
        parking=0,
        car_park=0,
        junction=0,
        built_up=0.05,
        setback=(15, 30),
        pavement=(0.5, 2),
        bank=(-2.5, 5),
        border=_RAILS,
        people=0,
    ),
}
