"""What belay reads from a transcript. tests/e2e holds the same facts against the real Claude Code."""

import json

import pytest

from belay.host import transcript
from transcripts import DEQUEUE, ESCAPE, TURN_END, append, assistant, enqueue, failure, notice, usage_limit, user
from world import OTHER_SESSION, SESSION

REPLY = assistant({"type": "text", "text": "Done."})
HALTED = user("Operation stopped by hook: belay", isMeta=True)


@pytest.mark.parametrize(
    ("rows", "left"),
    [
        ([enqueue("a"), enqueue("b")], ["a", "b"]),
        ([enqueue("a"), enqueue("b"), DEQUEUE], ["b"]),
        ([enqueue("a"), enqueue("b"), DEQUEUE | {"operation": "remove", "content": "b"}], ["a"]),
        ([enqueue("a"), enqueue("b"), DEQUEUE | {"operation": "popAll"}], []),
        ([user(json.dumps(enqueue("only quoted")))], []),
    ],
)
def test_the_queue_is_replayed(world, rows, left):
    assert [item.text for item in transcript.queued(append(world, *rows))] == left


@pytest.mark.parametrize(
    ("rows", "turn"),
    [
        ([user("go"), REPLY], "running"),
        ([REPLY, TURN_END, user("go on")], "running"),
        ([REPLY, notice("A hook blocked the turn from ending 9 consecutive times"), TURN_END], "ended"),
        ([REPLY, TURN_END, HALTED], "ended"),
        ([REPLY, TURN_END, user("Summary", isCompactSummary=True), user("<command-name>/compact")], "ended"),
        ([user("go"), failure()], "ended"),
        ([REPLY, ESCAPE], "interrupted"),
        ([REPLY, ESCAPE, TURN_END, HALTED], "interrupted"),
        ([usage_limit(1), notice("Automatic continue cancelled · /rate-limit-options to wait again")], "interrupted"),
        ([], "unknown"),
    ],
)
def test_the_last_turn_is_told_apart(world, rows, turn):
    assert transcript.last_turn(append(world, *rows)) == turn


def test_a_fork_names_its_nearest_parent(world):
    copied = [assistant(requestSessionId="grandparent"), assistant(requestSessionId=OTHER_SESSION)]
    path = append(world, *copied, assistant(session_id=SESSION))
    assert transcript.parent(path, SESSION) == OTHER_SESSION


def test_a_usage_limit_is_read_from_the_failed_reply(world):
    path = append(world, usage_limit(1234, "seven_day_opus"), notice("Usage limit reached"))
    assert transcript.usage_limit(transcript.failed_reply(path)) == (1234, True)
    assert transcript.usage_limit(failure(error="rate_limit")) is None


def test_only_the_latest_such_call_counts_as_answered(world):
    def call(number):
        return assistant({"type": "tool_use", "id": number, "name": "Bash", "input": {"command": "ls"}})

    path = append(world, call("1"), user([{"type": "tool_result", "tool_use_id": "1"}]))
    assert transcript.is_answered(path, "Bash", {"command": "ls"})
    assert not transcript.is_answered(append(world, call("2")), "Bash", {"command": "ls"})


@pytest.mark.parametrize("content", [None, b"", b'"type"', b'\xff\n[1,"type","uuid"]\n{"type":"queue-operation"'])
def test_a_transcript_that_cannot_be_read_says_nothing(world, content):
    path = str(world.root / "missing" if content is None else world.write("odd.jsonl", content))
    assert transcript.queued(path) == []
    assert transcript.last_turn(path) == "unknown"
    assert transcript.parent(path, SESSION) is None
    assert transcript.continued_in(path) is None
