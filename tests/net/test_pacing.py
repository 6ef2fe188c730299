import asyncio
import time
from itertools import pairwise

import pytest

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


@pytest.mark.parametrize("content", [b"", b"torn", b"\x7f" * 24, b"\xff" * 24])
def test_a_damaged_turns_file_holds_nothing_up(tmp_path, content):
    pacer = pacing.Pacer(Home(tmp_path), 1000)
    asyncio.run(pacer.wait("news.test"))
    next((tmp_path / "var/sites").iterdir()).write_bytes(content)
    asyncio.run(asyncio.wait_for(pacer.wait("news.test"), 30))
