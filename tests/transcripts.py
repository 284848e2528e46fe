"""Transcript rows in the shapes that Claude Code 2.1.358 writes, cut down to the fields that belay reads."""

import json
import uuid
from datetime import UTC, datetime

from world import SESSION

TURN_END = {"type": "system", "subtype": "turn_duration"}
DEQUEUE = {"type": "queue-operation", "operation": "dequeue"}


def user(text, **fields):
    return {"type": "user", "message": {"role": "user", "content": text}, **fields}


def assistant(*blocks, **fields):
    return {"type": "assistant", "message": {"role": "assistant", "content": list(blocks)}, **fields}


def notice(text):
    return {"type": "system", "subtype": "informational", "content": text}


def enqueue(text):
    return {"type": "queue-operation", "operation": "enqueue", "content": text}


def failure(**fields):
    return assistant({"type": "text", "text": "API Error"}, isApiErrorMessage=True, **fields)


def usage_limit(resets_at, window="five_hour"):
    limits = {"status": "rejected", "resetsAt": resets_at, "rateLimitType": window}
    return failure(error="rate_limit", quotaLimits=limits)


ESCAPE = user([{"type": "text", "text": "[Request interrupted by user]"}])


def append(world, *rows, session=SESSION):
    """Add *rows* to the transcript that the world's hooks name, and return its path."""
    path = world.claude_dir / f"{session}.jsonl"
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        for row in rows:
            stamp = {"uuid": str(uuid.uuid4()), "timestamp": datetime.now(UTC).isoformat(), "sessionId": session}
            print(json.dumps(stamp | row, separators=(",", ":")), file=file)
    return str(path)
