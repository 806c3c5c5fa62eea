import numpy as np
import pytest

from boxwright_core.plan_index import PlanIndex

XYZ = np.random.default_rng(0).uniform(-400, 400, (50_000, 3)).astype(np.float32)


@pytest.mark.parametrize("reach", [0, 20, 1e12])
def test_it_gives_the_points_within_reach_and_none_that_wrap_round(reach):
    center = XYZ[0].astype(float)
    near = np.flatnonzero((np.abs(XYZ - center)[:, :2] <= reach).all(axis=1))
    assert sorted(PlanIndex(XYZ).around(center, reach, len(XYZ))) == near.tolist()


def test_a_crowd_is_sampled_and_with_a_falloff_its_middle_is_favoured():
    crowd = XYZ / 80
    even, favoured = (PlanIndex(crowd).around(np.zeros(3), 5, 2000, falloff) for falloff in (0, 3))
    assert [len(set(even)), len(set(favoured))] == pytest.approx([2000, 2000], rel=0.05)
    assert np.abs(crowd[favoured, :2]).mean() < 0.85 * np.abs(crowd[even, :2]).mean()
