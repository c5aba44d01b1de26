import numpy as np
import pytest

from lexbridge.arrays import load_arrays, save_arrays

MATRIX = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.mark.parametrize("array", [MATRIX, MATRIX.T, MATRIX[::2, 1:], MATRIX[:0], np.array(7)])
def test_an_array_comes_back_the_same_however_it_lay_in_memory(tmp_path, array):
    save_arrays(tmp_path / "new" / "file", {"array": array})
    loaded = load_arrays(tmp_path / "new" / "file")
    np.testing.assert_array_equal(loaded["array"], array, strict=True)
