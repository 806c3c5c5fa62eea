import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boxwright_kernels as kernels
from boxwright_kernels.language import ti
from boxwright_kernels.runtime import as_rows
from tests.kernels import cases, oracles


@given(cases.clouds(), st.integers(1, 60), st.sampled_from([-1.0, 0.5]))
def test_sampling_equals_the_oracle(put, case, count, dead_zone):
    points, unit = case
    dead_zone *= unit**2
    picks = kernels.farthest_points(put(points), count, dead_zone_squared=dead_zone)
    assert picks.tolist() == [oracles.farthest_points(p, count, dead_zone).tolist() for p in points]


@pytest.mark.parametrize("size", [4096, 4097, 30_001, 120_000])
def test_sampling_of_large_clouds_with_ties(put, size):
    points = np.random.default_rng(size).integers(0, 60, (1, size, 3)).astype(np.float32)
    picks = kernels.farthest_points(put(points), 100)
    assert picks[0].tolist() == oracles.farthest_points(points[0], 100).tolist()


@pytest.mark.parametrize("on_lattice", [False, True])
def test_sampling_thousands_of_a_surface(put, on_lattice):
    """A GPU then finds more picks in a round than it has room for, and out of their order."""
    points = np.random.default_rng(0).uniform(0, [90, 90, 0.4], (1, 12_000, 3)).astype(np.float32)
    points = points.round() if on_lattice else points
    picks = kernels.farthest_points(put(points), 3000)
    assert picks[0].tolist() == oracles.farthest_points(points[0], 3000).tolist()


def test_sampling_ends_on_points_that_are_not_finite(put):
    """A network that has diverged votes for such points."""
    points = np.random.default_rng(0).random((1, 300, 3), np.float32)
    points[0, 5::7], points[0, 6::11] = np.inf, np.nan
    picks = kernels.farthest_points(put(points), 50)
    assert picks.min() >= 0 and picks.max() < 300


@given(cases.clouds(), st.integers(1, 40))
def test_sampling_a_sample_gives_its_prefix(put, case, count):
    points = case[0][:1]
    sample = points[:, kernels.farthest_points(put(points), 50)[0].tolist()].copy()
    again = kernels.farthest_points(put(sample), count)[0].tolist()
    np.testing.assert_array_equal(sample[0, again], sample[0, :count])


@given(cases.clouds(), cases.GENERATORS, st.sampled_from([0.001, 0.25, 0.5, 9]), st.integers(1, 20))
def test_ball_query_equals_the_oracle(put, case, random, radius, limit):
    points, unit = case
    near = points[:, random.integers(points.shape[1], size=12)]
    centers = np.concatenate([near, near + np.float32(unit / 4), near + 64 * radius * unit], axis=1)
    groups = kernels.ball_query(put(points), put(centers), radius * unit, limit)
    for b in range(len(points)):
        expected = oracles.ball_query(points[b], centers[b], radius * unit, limit)
        assert (groups.indices[b].tolist(), groups.counts[b].tolist()) == expected


@given(cases.clouds(), cases.GENERATORS, st.integers(1, 30))
def test_points_in_boxes_equals_the_oracle(put, case, random, limit):
    points, unit = case
    boxes = cases.boxes(random, (len(points), 9), unit)
    groups = kernels.points_in_boxes(put(points), put(boxes), limit)
    for b in range(len(points)):
        depths = oracles.depth_in_boxes(points[b], boxes[b])
        clear = np.abs(depths).min(axis=1) > 1e-6 * unit  # on a turned face, rounding decides
        indices, counts = oracles.first_members(depths[clear] > 0, limit)
        assert groups.indices[b].cpu()[clear].tolist() == indices
        assert groups.counts[b].cpu()[clear].tolist() == counts


def test_a_face_belongs_to_its_box_but_a_surface_not_to_its_ball(put):
    points = put(np.array([[[2, 0, 0], [1, 0, 0]]], np.float32))
    box = np.array([[[0, 0, 0, 2, 2, 2, 0]]], np.float32)
    assert kernels.points_in_boxes(points, put(box), 2).indices.tolist() == [[[1, 1]]]
    assert kernels.ball_query(points, put(box[..., :3]), 1.0, 2).counts.tolist() == [[0]]


@given(cases.clouds(), cases.GENERATORS)
def test_three_nearest_equals_the_oracle(put, case, random):
    points, unit = case
    queries = (random.integers(-8, 9, (len(points), 20, 3)) / 8 * unit).astype(np.float32)
    indices, distances = (t.cpu().numpy() for t in kernels.three_nearest(put(queries), put(points)))
    real = min(3, points.shape[1])
    for b in range(len(points)):
        expected_indices, expected_distances = oracles.three_nearest(queries[b], points[b])
        np.testing.assert_array_equal(indices[b, :, :real], expected_indices)
        np.testing.assert_allclose(distances[b, :, :real], expected_distances, rtol=1e-5)
    assert (distances[..., real:] > 1e18).all()


def test_a_new_point_count_compiles_nothing(put):
    def compiled_after_running(batch, size):
        points = put(np.random.default_rng(0).random((batch, size, 3), np.float32))
        kernels.farthest_points(points, size // 10)
        kernels.ball_query(points, points[:, : size // 7], 1 / size, size // 50)
        kernels.three_nearest(points, points[:, :9])
        return ti.lang.impl.get_runtime().get_num_compiled_functions()

    assert 0 < compiled_after_running(2, 100) == compiled_after_running(3, 9001)


def test_tensors_are_not_copied(put):
    points = put(np.zeros((1, 5, 3), np.float32)).requires_grad_()
    assert as_rows(points, 3).data_ptr() == points.data_ptr()


def test_wrong_shapes_are_refused(put):
    with pytest.raises(ValueError, match=r"\(B, N, 3\)"):
        kernels.farthest_points(put(np.zeros((5, 3), np.float32)), 2)
    with pytest.raises(ValueError, match="no points"):
        kernels.farthest_points(put(np.zeros((1, 0, 3), np.float32)), 2)
