"""Writing a digit with the mouse."""

import numpy as np
import pytest

from nnviz.lessons.experiments.handwriting import as_mnist

SEVEN = np.array([[-0.5, 0.6], [0.5, 0.6], [-0.1, -0.8]])


def test_writing_fills_a_box_of_20_pixels_with_its_mass_at_the_middle():
    image = as_mnist([SEVEN])
    assert np.count_nonzero(image.max(axis=1) > 0.5) in (19, 20, 21)
    assert [image.sum(axis) @ np.arange(28) / image.sum() for axis in (0, 1)] == pytest.approx([14, 14], abs=0.1)
    assert image.sum(axis=1).argmax() < 14, "the bar is at the top"


def test_where_and_how_large_one_writes_makes_no_difference():
    assert as_mnist([SEVEN / 4 + 0.6]) == pytest.approx(as_mnist([SEVEN]))


def test_a_click_leaves_a_dot_and_nothing_leaves_a_blank():
    assert as_mnist([np.array([[0.3, 0.3]])])[14, 14] == 1
    assert not as_mnist([]).any()
