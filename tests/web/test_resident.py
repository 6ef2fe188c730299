import os
import time
from contextlib import closing

import psutil
import pytest

from tests.support.waiting import eventually
from wmspider.errors import WmspiderError
from wmspider.web.bounded import Resident


def test_a_resident_process_stays_until_it_passes_its_limit_or_is_left_idle():
    with closing(Resident()) as worker:
        first = worker.call(100, os.getpid)
        assert worker.call(100, os.getpid) == first != os.getpid()
        with pytest.raises(WmspiderError, match=r"limit of 0\.2 seconds"):
            worker.call(0.2, time.sleep, 1000)
        assert not psutil.pid_exists(first)
    with closing(Resident(idle_seconds=0.1)) as worker:
        second = worker.call(100, os.getpid)
        eventually(lambda: not psutil.pid_exists(second))
