"""What is drawn of a stage, apart from any window."""

import numpy as np
import pytest
from PIL import Image

from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.insets import paint_tags
from boxwright_core.pictures.raster import Raster
from boxwright_core.pictures.styling import Style, styled
from boxwright_core.pictures.tableau import Tag
from boxwright_core.trace import Points, Stage


def test_a_style_for_a_value_that_the_stage_lacks_is_as_none():
    """The window keeps styles by key, and another model's seeds have other values."""
    seeds = Stage("seeds", "Seeds", "", Points(np.eye(3)))
    stale, usual = (styled(seeds, style, None) for style in (Style("nearness"), Style()))
    assert stale.key == usual.key
    np.testing.assert_array_equal(stale.colors, usual.colors)


@pytest.mark.parametrize("pixel", [(2, 150), (398, 150), (200, 3)])
def test_a_tag_at_the_edge_of_the_view_is_whole(pixel):
    camera = Camera(size=(400, 300))

    def tag_size(pixel):
        raster, ray = Raster(Image.new("RGB", camera.size), 1), camera.ray(np.array(pixel))
        paint_tags(raster, camera, [Tag(ray.origin + ray.direction, "refrigerator", "#ffffff")])
        left, top, right, bottom = raster.finished().getbbox()
        return right - left, bottom - top

    assert tag_size(pixel) == pytest.approx(tag_size((200, 150)), abs=1)
