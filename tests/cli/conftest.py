import numpy as np
import pytest

from oracle import grid_cut, random_grid


@pytest.fixture
def answer(scratch):
    """The flow and labels of grid.npy, which this writes in an empty working directory."""
    planes = random_grid(0, (20, 37))
    np.save("grid.npy", planes)
    return grid_cut(planes)
