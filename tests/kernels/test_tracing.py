"""Other Taichi programs in the same process still compile, and still say where they are wrong."""

import pytest

from boxwright_kernels import use_backend
from boxwright_kernels.language import Int, func, kernel, ti


@ti.data_oriented
class Doubler:
    @func
    def twice(self, number):
        return 2 * number

    @kernel
    def run(self, number: Int) -> Int:
        return self.twice(number)


def test_methods_are_known_as_methods():
    use_backend("cpu")
    assert Doubler().run(21) == 42


def test_an_error_names_its_file_and_line():
    @kernel
    def broken() -> Int:
        return misspelt  # noqa: F821

    use_backend("cpu")
    with pytest.raises(ti.TaichiNameError, match=r'test_tracing.py", line 28:\s+return misspelt'):
        broken()
