import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from belay.caps.tally import CapEvent, Tally, after
from world import OTHER_SESSION

HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


def live(world):
    return world.status()["caps"]["subagents"]["live"]


def start(world, agent):
    assert world.tool("Agent").decision is None
    world.hook("subagent-start", agent_id=agent)


def stop(world, agent):
    transcript = world.root / f"{agent}.jsonl"
    transcript.touch()
    world.hook("subagent-stop", agent_id=agent, agent_transcript_path=str(transcript))
    return transcript


def test_spawns_warn_past_80_percent_and_are_denied_at_the_cap(world):
    world.arm()
    replies = [world.tool("Agent", fields={"agent_id": "nested"} if n % 2 else {}) for n in range(7)]
    assert [bool(reply.context) for reply in replies] == [False] * 4 + [True, True, False]
    assert [reply.decision for reply in replies] == [None] * 6 + ["deny"]
    assert "cap of 6 live subagents (6 of 6)" in replies[6].reason
    assert "6 of 6 live subagents" in world.belay("status").stdout


@pytest.mark.parametrize("relayed", [False, True])
def test_twenty_spawns_at_once_admit_exactly_six(world, request, relayed):
    if relayed:
        request.getfixturevalue("server")
    world.arm()
    with ThreadPoolExecutor(20) as pool:
        decisions = list(pool.map(lambda _: world.tool("Agent").decision, range(20)))
    assert (decisions.count(None), decisions.count("deny")) == (6, 14)


def test_a_start_takes_up_its_reservation_and_a_stop_frees_the_slot(world):
    world.configure(max_parallel=1)
    world.arm()
    start(world, "a")
    assert (live(world), world.tool("Task").decision) == (1, "deny")
    stop(world, "a")
    assert world.tool("Task").decision is None


def test_a_reservation_lasts_a_minute_and_a_start_three_hours():
    tally = after(after(Tally(), CapEvent("start", 0, "a")), CapEvent("spawn", 0, "call"))
    assert [tally.at(now).live for now in (59, 60, 3 * 3600 - 1, 3 * 3600)] == [2, 1, 1, 0]


@pytest.mark.parametrize(
    ("row", "seconds_after", "counts"),
    [
        ({"type": "user", "isMeta": True}, 1, 1),
        ({"type": "assistant"}, 1, 1),
        ({"type": "assistant", "message": "x" * 3_000_000}, 1, 1),
        ({"type": "attachment", "attachment": {"type": "hook_additional_context"}}, 1, 1),
        ({"type": "attachment", "attachment": {"type": "hook_success"}}, 1, 0),
        ({"type": "assistant"}, -30, 0),
    ],
)
def test_a_stopped_subagent_is_live_again_only_if_it_has_taken_a_later_turn(world, row, seconds_after, counts):
    world.configure(max_parallel=1)
    world.arm()
    start(world, "a")
    stamp = datetime.fromtimestamp(time.time() + 5 * seconds_after, UTC).isoformat()
    stop(world, "a").write_text(json.dumps(row | {"timestamp": stamp}) + '\n{"torn')
    assert live(world) == counts
    assert (world.tool("Workflow").decision == "deny") == bool(counts)
    stop(world, "a")
    assert live(world) == 0


def test_searches_warn_once_and_subagents_count_against_the_session(world):
    world.configure(max_web_searches=10)
    world.arm()
    replies = [world.tool("WebSearch", fields={"agent_id": f"a{n}"}) for n in range(11)]
    assert [n for n, reply in enumerate(replies, 1) if reply.context] == [9]
    assert [n for n, reply in enumerate(replies, 1) if reply.decision] == [11]
    assert "10 of 10" in replies[10].reason


def test_a_workflow_reserves_nothing(world):
    world.arm()
    assert world.tool("Workflow").silent
    assert live(world) == 0


@pytest.mark.parametrize(
    ("settings", "cap"),
    [({"stance": "frugal"}, 3), ({"stance": "max"}, None), ({"stance": "max", "max_parallel": 2}, 2)],
)
def test_the_stance_sets_the_cap_unless_it_is_given(world, settings, cap):
    world.configure(**settings, max_web_searches=None)
    caps = world.status()["caps"]
    assert (caps["subagents"]["cap"], caps["searches"]["cap"]) == (cap, None)


@pytest.mark.parametrize(
    ("setting", "env", "answer"),
    [("warn", {}, "would-deny"), ("enforce", {}, "deny"), ("warn", {"BELAY_CAPS_HEADLESS": "enforce"}, "deny")],
)
def test_a_headless_run_is_only_warned_unless_enforced(world, server, setting, env, answer):
    world.configure(max_parallel=0, caps_headless=setting)
    world.arm()
    reply = world.tool("Agent", env=HEADLESS | env)
    assert (reply.decision, bool(reply.context)) == (("deny", False) if answer == "deny" else (None, True))
    assert [entry["answer"] for entry in world.json("log", "--policy", "caps")["entries"]] == [answer]


def test_caps_need_a_loop_unless_their_scope_is_always(world):
    world.configure(max_parallel=0)
    assert world.tool("Agent").silent
    world.configure(max_parallel=0, caps_scope="always")
    assert world.tool("Agent").decision == "deny"
    assert world.bash("git push").silent


def test_each_session_has_its_own_count(world):
    world.configure(max_parallel=1, caps_scope="always")
    start(world, "a")
    assert world.tool("Agent", OTHER_SESSION).decision is None


def test_a_call_that_the_gate_denies_takes_no_slot(world):
    world.configure(ask_patterns=[{"pattern": "^Agent$"}])
    world.arm("--unattended")
    assert world.tool("Agent").decision == "deny"
    assert live(world) == 0


def test_subagents_that_ended_unseen_between_loops_do_not_count(world):
    world.arm()
    start(world, "a")
    world.type("/belay-disarm")
    stop(world, "a")
    world.arm()
    assert live(world) == 0


@pytest.mark.parametrize("damage", ["DROP TABLE tallies", "UPDATE tallies SET tally = 'torn'"])
def test_caps_that_cannot_count_let_the_call_through(world, damage):
    world.configure(max_parallel=1)
    world.arm()
    start(world, "a")
    world.sql(damage)
    assert world.tool("Agent").silent


def test_events_older_than_14_days_are_pruned(world):
    world.arm()
    start(world, "a")
    world.sql("UPDATE cap_events SET at = at - 15 * 86400 WHERE kind = 'spawn'")
    world.hook("session-start", OTHER_SESSION, source="startup")
    assert world.sql("SELECT kind FROM cap_events") == [("start",)]


def test_a_subagent_that_dies_of_an_api_error_frees_its_slot(world):
    world.arm()
    start(world, "one")
    world.hook("stop-failure", agent_id="one", error="server_error")
    assert (live(world), world.state()) == (0, "active")


def test_a_message_that_resumes_a_subagent_is_counted_first(world):
    world.configure(max_parallel=1)
    world.arm()
    start(world, "one")
    stop(world, "one")
    start(world, "two")
    assert world.tool("SendMessage", to="two").silent
    assert world.tool("SendMessage", to="one").decision == "deny"
    stop(world, "two")
    assert world.tool("SendMessage", to="one").decision is None
    world.hook("subagent-start", agent_id="one")
    assert live(world) == 1
