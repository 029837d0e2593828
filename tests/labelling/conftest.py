import pytest

from labelling.flat import Flat


@pytest.fixture(scope="session")
def flat(tmp_path_factory):
    return Flat(tmp_path_factory.mktemp("flat"))
