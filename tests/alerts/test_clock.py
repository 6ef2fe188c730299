"""Delivery under a clock that jumps."""

import pytest
from sqlalchemy import select, update

from tests.support.waiting import eventually
from wmspider.alerts import routes
from wmspider.store.delivery import batches
from wmspider.store.tables import delivery as tables

YEAR = 365 * 86400


@pytest.mark.parametrize("digest", ["off", "hourly", "daily"])
def test_what_a_clock_that_was_ahead_dated_is_not_stranded(any_desk, digest):
    any_desk.alarm(email="desk@example.org", digest=digest)
    any_desk.wait(YEAR)
    any_desk.find("jedan")
    any_desk.wait(-YEAR)
    assert any_desk.deliver(final=False).sent == 1


def test_a_small_step_back_makes_no_extra_digest(desk):
    desk.alarm(email="desk@example.org", digest="daily")
    desk.find("jedan")
    desk.wait(-600)
    assert desk.deliver().sent == 0
    desk.wait(86400)
    assert desk.deliver().sent == 1


@pytest.mark.parametrize("step", [600, YEAR])
def test_a_step_back_does_not_put_off_a_retry(desk, mail, step):
    mail.refuse["*"] = "451 later"
    desk.find("jedan")
    desk.deliver()
    desk.wait(-step)
    assert desk.deliver(final=False).errors
    mail.refuse.clear()
    assert desk.deliver(final=False).sent == 0
    desk.wait(20)
    assert desk.deliver(final=False).sent == 1
    assert mail.messages[0]["Date"].datetime.timestamp() == desk.store.clock()


def test_a_dead_machines_lease_from_the_future_has_lapsed(desk, mail):
    mail.refuse["*"] = "451 later"
    desk.find("jedan")
    desk.deliver()
    mail.refuse.clear()
    batches.claim(desk.store, "news", routes(desk.job)[0])
    with desk.store.write() as connection:
        connection.execute(update(tables.batches).values(host="elsewhere"))
    desk.wait(-YEAR)
    assert desk.deliver(final=False).sent == 1


@pytest.mark.parametrize("step", [-3600, 3600])
def test_a_jump_during_a_slow_mail_does_not_cost_its_lease(desk, mail, step):
    rivals = []

    def renewed():
        with desk.store.read() as connection:
            return connection.scalar(select(tables.batches.c.heartbeat_at)) == desk.store.clock()

    def jump():
        desk.wait(step)
        eventually(renewed)
        rivals.append(batches.claim(desk.store, "news", routes(desk.job)[0]))

    mail.before_accepting = jump
    desk.find("jedan")
    assert (desk.deliver().sent, rivals) == (1, [None])
