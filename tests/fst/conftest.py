import pytest

from tests.fst.support import DELA, save


@pytest.fixture(scope="session")
def dela(tmp_path_factory):
    return save(tmp_path_factory.mktemp("dela"), "small.dic", DELA)
