"""The status line door: record the quota and cost that Claude Code reports, and print one line."""

import sys
import time

from belay.base import config as config_file
from belay.base.jsonish import Json, number, table
from belay.doors.hooks.event import read_event
from belay.engines.context import Context
from belay.model.budget import window
from belay.operations import cost
from belay.operations.cover import find_cover
from belay.operations.opening import open_context
from belay.store import requests, rounds
from belay.store.database import StoreError
from belay.store.readings import Reading
from belay.views.statusline import loop_parts

_WINDOWS = ("five_hour", "seven_day")


def main(*, then: str | None = None) -> None:
    """Print the line, and after it the output of the status line that the user had before."""
    payload = sys.stdin.buffer.read()
    try:
        parts = _parts(payload)
    except (StoreError, OSError):
        parts = ["not working, run belay doctor"]
    print(f"belay: {' · '.join(parts)}", flush=True)
    if then:
        import subprocess

        subprocess.run(then, shell=True, input=payload, check=False)  # the user's own command, from their settings


def _parts(payload: bytes) -> list[str]:
    event, now = read_event("statusline", payload, {}, ""), time.time()
    caller, windows = event.caller(), _windows(table(event.fields.get("rate_limits")))
    quota = [found for key in _WINDOWS if (found := window(windows, key)) and not found.is_over(now)]
    parts = ["no loop"]
    if caller.session_id:
        dollars = number(table(event.fields.get("cost")).get("total_cost_usd"))
        with open_context(config_file.load(), caller) as context:
            parts = _record(context, Reading(caller.session_id, now, dollars, windows)) or parts
    return parts + [f"{found.name} {found.left_pct:g}% left" for found in quota]


def _record(context: Context, reading: Reading) -> list[str]:
    cover = find_cover(context)
    cost.record(context.store, reading, cover.loop)
    loop = cover.gate and (cover.loop or cover.gate)
    if not loop:
        return []
    last = rounds.last(context.store, loop.id)
    waiting = len(requests.waiting(context.store, loop.id))
    return loop_parts(loop, rounds.baseline(context.store, loop.id), last.results if last else (), waiting)


def _windows(limits: Json) -> Json:
    """Put the rate limits in tokenroom's shape. A reset time may come in milliseconds."""
    windows = {}
    for key in _WINDOWS:
        if limit := table(limits.get(key)):
            resets_at = number(limit.get("resets_at"))
            seconds = resets_at / 1000 if resets_at and resets_at > 1e12 else resets_at
            windows[key] = {"used_pct": number(limit.get("used_percentage")), "resets_at": seconds}
    return windows
