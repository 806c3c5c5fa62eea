import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import boxwright_kernels as kernels
from tests.kernels import cases, oracles


@given(cases.GENERATORS, cases.UNITS, st.booleans(), st.booleans())
def test_iou_equals_the_oracle(put, random, unit, on_lattice, birds_eye):
    first = cases.boxes(random, (2, 5), unit, on_lattice=on_lattice)
    second = np.concatenate([cases.boxes(random, (2, 3), unit, on_lattice=on_lattice), first], 1)
    found = kernels.box_iou(put(first), put(second), birds_eye=birds_eye).cpu()
    expected = [
        [[oracles.box_iou(a, b, birds_eye) for b in others] for a in ones]
        for ones, others in zip(first, second, strict=True)
    ]
    np.testing.assert_allclose(found, expected, atol=2e-5)


def test_a_box_without_volume_overlaps_nothing(put):
    boxes = put(np.array([[[0, 0, 0, 0, 1, 1, 0], [0, 0, 0, 1, 1, 1, 0]]], np.float32))
    assert kernels.box_iou(boxes, boxes).tolist() == [[[0, 0], [0, 1]]]


@given(cases.GENERATORS, st.sampled_from([0, 1, 7, 40, 300]), st.sampled_from([0, 0.25, 1]))
def test_suppression_equals_the_oracle(put, random, count, threshold):
    boxes = put(cases.boxes(random, (2, count), 1, on_lattice=count % 2))
    scores = (random.integers(0, 20, (2, count)) / 20).astype(np.float32)  # with ties
    overlaps = kernels.box_iou(boxes, boxes)
    winners = kernels.non_maximum_suppression(overlaps, put(scores), threshold)
    assert winners.tolist() == [
        oracles.non_maximum_suppression(matrix, row, threshold)
        for matrix, row in zip(overlaps.cpu().numpy(), scores, strict=True)
    ]
