import pytest
from harness import lockstep, read_lines


@pytest.fixture
def hanoi_lines(tmp_path):
    """A trace of 40 steps, parsed. The reply to step N is at index 3 + 2 * N."""
    path = tmp_path / "recorded"
    lockstep("record", "hanoi", "--scenario", "4x5", "--random", 40, "-o", path)
    return read_lines(path)
