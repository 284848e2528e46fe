"""Every state, event and caller, from the table to the doors."""

import itertools
import os
from typing import get_args

import pytest

from belay.base.errors import BelayError
from belay.model.loop import Counts, Loop, Totals
from belay.model.states import ENDINGS, STATES, TRANSITIONS, Cause, Event, Role, State
from belay.store import hosts, loops, sessions, transitions
from belay.store.database import open_store
from world import ROOT, SESSION

EVERY_CASE = list(itertools.product(get_args(State), get_args(Cause), get_args(Event), get_args(Role)))


def outcomes():
    for state, cause, event, role in EVERY_CASE:
        before = Loop("id", "slug", state=state, cause=cause, counts=Counts(holds=3), totals=Totals(holds=7))
        if after := before.after(event, role, now=1):
            yield before, event, role, after


def test_every_state_and_event_is_in_the_tables():
    assert set(STATES) == set(get_args(State)) == {row.target for row in TRANSITIONS}
    assert {row.event for row in TRANSITIONS} == set(get_args(Event))


def test_only_the_user_refills_a_bound_and_nothing_resets_the_totals():
    refills = {role for before, _, role, after in outcomes() if after.counts != before.counts}
    assert refills == {"user", "approved"}
    assert all(after.totals == before.totals for before, _, _, after in outcomes())


def test_an_agent_can_neither_turn_the_gate_off_nor_end_a_loop():
    reached = {after.state for _, _, role, after in outcomes() if role in ("agent", "stranger")}
    assert reached == {"active", "paused"}


def test_a_stranger_cannot_lift_the_users_pause():
    moved = [before for before, _, role, _ in outcomes() if role == "stranger"]
    assert moved
    assert not [before for before in moved if before.cause == "user"]


def gate_as_each_door_sees_it(world):
    """The sh entry stops a call when the gate is on and cannot run, so a broken runtime shows what it thinks."""
    broken = world.hook_env() | {"BELAY_PYTHON": "false"}
    entry = world.run("sh", ROOT / "hooks/entry", "pre-tool-use", stdin="{}", **broken).returncode == 2
    return entry, world.bash("git push").decision is not None, world.status()["gate"]["on"]


@pytest.mark.parametrize("state", get_args(State))
def test_the_entry_the_hook_and_status_agree_about_the_gate_after_every_change(world, state):
    loop_id = world.arm()["goal"]["id"]
    seen = set()
    with open_store() as store:
        hosts.enter(store, SESSION, os.getpid(), now=0)
        armed = loops.get(store, loop_id)
        for _, cause, event, role in (case for case in EVERY_CASE if case[0] == state):
            before = armed._replace(state=state, cause=cause)
            if not before.allows(event, role):
                with pytest.raises(BelayError, match=armed.slug):
                    transitions.apply(store, before, event, role)
                continue
            with store.transaction():
                loops.overwrite(store, before)
                sessions.update(store, SESSION, gated_by=loop_id if state in ENDINGS else None)
            after = transitions.apply(store, before, event, role)
            is_on = after.is_live or (after.state in ENDINGS and event != "disarm")
            if (event, after.state, role) not in seen:
                seen.add((event, after.state, role))
                assert gate_as_each_door_sees_it(world) == (is_on, is_on, is_on), (cause, event, role)
    assert seen


def test_a_state_cannot_be_changed_by_saving(world):
    loop_id = world.arm()["goal"]["id"]
    with open_store() as store, pytest.raises(ValueError, match="converged"):
        loops.save(store, loops.get(store, loop_id)._replace(state="converged"))
