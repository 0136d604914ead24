import pytest
from verify.certify.candidate import Candidate


@pytest.fixture
def candidate(tmp_path):
    folder = tmp_path / "my gäme"
    folder.mkdir()
    return Candidate(folder)
