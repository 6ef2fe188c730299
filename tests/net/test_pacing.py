import asyncio
import time
from itertools import pairwise

import pytest

from tests.support.stored import Clock
from wmspider.home import Home
from wmspider.net import pacing


def test_runs_take_turns_at_the_longer_of_their_delays(tmp_path):
    turns = []

    async def run(name, delay):
        pacer = pacing.Pacer(Home(tmp_path), delay)
        for _ in range(3):
            await pacer.wait("news.test")
            turns.append((name, time.time()))
            await asyncio.sleep(0)

    async def both():
        await asyncio.gather(run("slow", 0.05), run("quick", 0.01))

    asyncio.run(both())
    assert [name for name, _ in turns] == ["slow", "quick"] * 3
    assert turns[-1][1] - turns[0][1] >= 0.2 and all(a[1] < b[1] for a, b in pairwise(turns))


@pytest.mark.parametrize("content", [b"", b"torn", b"\x7f" * 32, b"\xff" * 32])
def test_a_damaged_turns_file_holds_nothing_up(tmp_path, content):
    pacer = pacing.Pacer(Home(tmp_path), 1000)
    asyncio.run(pacer.wait("news.test"))
    next((tmp_path / "var/sites").iterdir()).write_bytes(content)
    asyncio.run(asyncio.wait_for(pacer.wait("news.test"), 30))


@pytest.mark.parametrize("seconds", [30, 600, 86400 * 400])
def test_a_clock_set_back_holds_no_request_up_and_lengthens_no_pause(tmp_path, seconds):
    clock = Clock()
    pacer = pacing.Pacer(Home(tmp_path), 0.01, clock)
    asyncio.run(pacer.wait("news.test"))
    pacer.pause("busy.test", 300)
    clock.now -= seconds
    asyncio.run(asyncio.wait_for(pacer.wait("news.test"), 20))
    with pytest.raises(pacing.Paused, match="300 s more"):
        asyncio.run(pacer.wait("busy.test"))
