import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from boxwright import Boxes
from boxwright_core.fitting.shapes import averaged, completed, enclosing, heading_of

places = st.tuples(*[st.floats(-300, 300)] * 3)
sizes = st.tuples(*[st.floats(0.3, 5)] * 3)
boxes = st.builds(lambda c, s, yaw: Boxes([c], [s], [yaw]), places, sizes, st.floats(-3.2, 3.2))


@given(boxes)
def test_a_box_encloses_its_own_corners_exactly(box):
    assert np.allclose(enclosing(box.corners()[0], box.yaws[0]).rows(), box.rows())


@given(boxes)
def test_two_sides_give_the_heading(box):
    corners = box.corners()[0]
    sides = np.vstack([np.linspace(corners[0], corners[end], 100) for end in (1, 3)])
    assert abs(np.sin(2 * (heading_of(sides, 0.02) - box.yaws[0]))) < np.sin(np.radians(4))


@given(boxes, sizes, places)
def test_a_completed_box_covers_what_was_seen_from_the_same_bottom(seen, extra, towards):
    whole = completed(seen, seen.sizes[0] + extra, np.array(towards))
    assert whole.holds(seen.corners()[0], 1e-6).all()
    assert np.isclose(whole.corners()[0, 0, 2], seen.corners()[0, 0, 2])


@given(boxes, st.integers(1, 3))
def test_one_volume_facing_two_ways_averages_to_itself(box, quarters):
    turned = box.facing_like(box.changed(yaws=box.yaws + quarters * np.pi / 2))
    both = Boxes.from_rows([box.rows(), turned.rows()])
    assert np.allclose(averaged(both, np.array([2.0, 1.0])).rows(), box.rows())
