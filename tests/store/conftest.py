import pytest

from tests.support.stored import Clock
from wmspider.store import Store


@pytest.fixture
def sqlite(tmp_path):
    """For rules that are the same on either database."""
    with Store(f"sqlite:///{tmp_path}/rules.db", Clock()) as store:
        yield store
