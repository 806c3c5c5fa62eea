import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import boxwright_kernels as kernels
from tests.kernels import oracles
from tests.kernels.cases import GENERATORS, boxes

few = settings(max_examples=15)
COUNTS = st.integers(1, 70) | st.just(600)


@few
@given(GENERATORS, COUNTS)
def test_points_iou_of_balls_and_boxes(put, random, count):
    points = random.uniform(-2, 2, (2, count, 3)).astype(np.float32)
    balls = random.uniform([-2, -2, -2, 0.1], [2, 2, 2, 2], (2, 9, 4)).astype(np.float32)
    rows, given_balls = boxes(random, (2, 5), 1), put(balls)
    with_boxes = kernels.points_iou(put(points), given_balls, put(rows)).cpu()
    with_balls = kernels.points_iou(put(points), given_balls, given_balls).cpu()
    for b in range(2):
        in_balls = oracles.squared_distances(balls[b, :, :3], points[b]) < balls[b, :, 3:] ** 2
        in_boxes = oracles.depth_in_boxes(points[b], rows[b]) >= 0
        np.testing.assert_allclose(with_boxes[b], oracles.points_iou(in_balls, in_boxes), atol=1e-6)
        np.testing.assert_allclose(with_balls[b], oracles.points_iou(in_balls, in_balls), atol=1e-6)


@few
@given(GENERATORS, COUNTS, st.integers(1, 6), st.integers(1, 5))
def test_points_pool_takes_the_first_points_of_each_voxel(put, random, count, grid, limit):
    rows, points = boxes(random, (1, 3), 1), random.uniform(-2, 2, (count, 3)).astype(np.float32)
    numbers, clear = zip(
        *(oracles.voxel_of_points(points, row, grid) for row in rows[0]), strict=True
    )
    kept = np.all(clear, axis=0)
    groups = kernels.points_pool(put(points[None, kept]), put(rows), grid, limit)
    voxels = (np.array(numbers)[:, None, kept] == np.arange(grid**3)[:, None]).reshape(
        3 * grid**3, -1
    )
    expected = [np.flatnonzero(voxel)[:limit].tolist() for voxel in voxels]
    found = zip(groups.indices[0].tolist(), groups.counts[0].tolist(), strict=True)
    assert [members[:count] for members, count in found] == expected


@few
@given(GENERATORS, st.integers(1, 60), st.sampled_from([8, 32]))
def test_views_show_the_nearest_points(put, random, count, size):
    points = random.uniform(-0.57, 0.57, (2, count, 3)).astype(np.float32)
    cameras = Rotation.random(3, rng=random).as_matrix().astype(np.float32)
    expected = [[oracles.render(cloud, camera, size) for camera in cameras] for cloud in points]
    np.testing.assert_allclose(
        kernels.render_views(put(points), put(cameras), size).cpu(), expected, atol=1e-6
    )
