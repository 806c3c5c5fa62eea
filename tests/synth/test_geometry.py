"""The laws of poses, blocks, floor plans and lines of sight."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxwright_core.arrays import Floats
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.fusion import remesh
from boxwright_core.synth.geometry import Pose
from boxwright_core.synth.palette import WHITE
from boxwright_core.synth.room import Room, draw_outline
from boxwright_core.synth.shape import Shape
from boxwright_core.synth.shapes.clutter import masonry
from boxwright_core.synth.surfaces import Furniture, Surface, join, plain_surface
from boxwright_core.synth.visibility import View, visible

law = settings(derandomize=True, max_examples=25, deadline=None, database=None)
coordinates, angles = st.floats(-5, 5), st.floats(-math.pi, math.pi)
lengths, seeds = st.floats(0.2, 2), st.integers(0, 10_000)
poses = st.builds(Pose, coordinates, coordinates, coordinates, angles)


def sample(shape: Shape, pose: Pose) -> Surface:
    return join(Furniture([(shape, pose)]).sample(Dice(0), 2000))


def local_to(pose: Pose, points: Floats) -> Floats:
    return Pose(yaw=-pose.yaw).turn(points - np.array(pose[:3])[:, None])


def panel(x: float, size: float, count: int) -> Surface:
    """A square that faces the origin from `x` metres away."""
    y, z = (Dice(count).uniform(2, count) - 0.5) * size
    normal = np.array([[-1], [0], [0]], np.float32)
    return plain_surface(np.stack([np.full_like(y, x), y, z]), normal, WHITE)


@law
@given(poses, poses)
def test_poses_compose(outer: Pose, inner: Pose) -> None:
    points = Dice(0).uniform(3, 5)
    assert outer.then(inner).move(points) == pytest.approx(outer.move(inner.move(points)), abs=1e-4)


@law
@given(st.tuples(lengths, lengths, lengths), poses, st.floats(0, 1))
def test_a_block_fills_its_size_and_faces_out(
    size: tuple[float, float, float], pose: Pose, oval: float
) -> None:
    surface = sample(masonry(*size, oval), pose)
    offsets = local_to(pose, surface.points) - np.array([[size[0] / 2], [0], [size[2] / 2]])
    assert 2 * np.abs(offsets).max(axis=1) == pytest.approx(size, rel=0.04)
    assert ((Pose(yaw=-pose.yaw).turn(surface.normals) * offsets).sum(axis=0) > 0).all()


@law
@given(seeds, st.floats(2, 9), st.floats(2, 9))
def test_walls_face_into_their_room(seed: int, length: float, width: float) -> None:
    dice = Dice(seed)
    room = Room(dice, draw_outline(dice, length, width), 2.5)
    for wall in room.walls:
        assert room.contains(*wall.pose.locate(0.01, 0))
        assert not room.contains(*wall.pose.locate(-0.01, 0))


@law
@given(seeds)
def test_furniture_stays_indoors_and_apart(seed: int) -> None:
    dice = Dice(seed)
    room = Room(dice, draw_outline(dice, 5, 4), 2.5)
    for _ in range(8):
        room.on_wall(masonry(0.6, 1.0, 1.0))
        room.on_floor(masonry(0.6, 1.0, 1.0), square=False)
    placed = [pose for _, pose in room.contents()]
    assert len(placed) >= 5
    assert all(room.contains(*pose.locate(0.3, 0)) for pose in placed)
    for one, other in combinations(placed, 2):
        assert math.dist(one.locate(0.3, 0), other.locate(0.3, 0)) > 0.55


@law
@given(st.floats(0.8, 2))
def test_a_panel_casts_a_shadow(distance: float) -> None:
    near, far = panel(distance, distance / 2, 3000), panel(3, 3, 9000)
    scene = join([near, far])
    seen_near, seen_far = np.split(visible(scene.points, scene.normals, View((0, 0, 0))), [3000])
    off_axis = np.abs(far.points[1:]).max(axis=0)  # the shadow's edge is at 0.75
    assert seen_near.all()
    assert not seen_far[off_axis < 0.65].any()
    assert seen_far[off_axis > 0.9].mean() > 0.99


@law
@given(angles, st.integers(-2, 2))
def test_a_camera_sees_only_ahead_and_only_fronts(heading: float, turns: int) -> None:
    wall, pose = panel(2, 1, 500), Pose(yaw=heading)
    points, normals = pose.turn(wall.points), pose.turn(wall.normals)
    view = View((0, 0, 0), heading + turns * math.tau, half_angle=0.5)
    assert visible(points, normals, view).all()
    assert not visible(points, -normals, view).any()
    assert not visible(points, normals, view._replace(heading=heading + 1)).any()
    assert not visible(points, normals, view._replace(reach=1.5)).any()


def test_remeshing_evens_out_density() -> None:
    sparse, dense = panel(1, 4, 24_000), panel(2, 4, 72_000)
    x = remesh(Dice(0), join([sparse, dense])).points[0]
    assert (x > 1.5).sum() < 1.6 * (x < 1.5).sum()
