"""A night in Claude Code's terminal, with nobody typing after the loop is armed.

The only help that it gets is that each wait is cut short, as if its time had passed.
"""

import json
import threading
import time

from host import DROPPED, PATIENCE_S, bash, call, quota, say
from wakes import hurry_all

LOOP = '/belay-loop finish the work --check "test -e done" --unattended --max-holds 60'
_ALLOWED = ["Bash(touch *)", "Bash(true)", "Bash(sh ../build.sh *)", "Bash(git push *)", "Bash(sleep *)"]
_LONGER_THAN_A_WATCH_S = 10
_WORTH_REPORTING_S = 6


class Night:
    """Each mishap and each ending is a method that yields the model's replies."""

    MISHAPS = ("overload", "dropped_connection", "dialog", "plan_mode", "push", "build", "usage_limit", "compaction")
    RARE_MISHAPS = ("move_to_the_background", "turn_cut_short", "failed_compaction")
    ENDINGS = (
        ("finish", "converged"),
        ("give_up", "stalled"),
        ("dev_server", "stalled"),
        ("lose_the_login", "paused"),
        ("ask", "paused"),
    )

    def __init__(self, world, host, events):
        self.world = world
        self.replies = (reply for event in events for reply in getattr(self, event)())
        self.lock = threading.Lock()
        self.is_building = False
        self.compactions = 0
        self.failing_compactions = 0
        self.active_at = time.monotonic()
        host.subscribe()
        world.write("../build.sh", 'while [ -e "$0" ] && ! [ -e "$1" ]; do sleep 0.2; done')
        world.write(world.claude_dir / "settings.json", {"permissions": {"allow": _ALLOWED}})
        self.terminal = host.terminal(self._answer, mode="default")
        self.model = self.terminal.model

    def run(self):
        """Return the state in which the loop ends up. It is active or waiting only if nothing happens any more."""
        self.terminal.type(LOOP)
        self.terminal.until(lambda: self.model.turns)
        while self._state() in ("active", "waiting", "parked") and time.monotonic() - self.active_at < PATIENCE_S:
            if self.is_building and self._state() == "waiting":
                time.sleep(_WORTH_REPORTING_S)
                (self.world.root / "built").touch()
            elif not self.is_building:
                hurry_all(self.world, later_than=_LONGER_THAN_A_WATCH_S)
            time.sleep(0.3)
        return self._state()

    def _state(self):
        return self.world.sql("SELECT state FROM loops")[0][0]

    def _answer(self, request):
        self.active_at = time.monotonic()
        self.model.headers, self.model.input_tokens = {}, 10
        if "a <summary> block" in self.model.heard():
            self.compactions += 1
            if self.failing_compactions:
                self.failing_compactions -= 1
                return 529
            return say("<summary>The work is under way.</summary>")
        with self.lock:
            return next(self.replies, say("Done."))

    def overload(self):
        yield from (529, 529)

    def dropped_connection(self):
        yield DROPPED

    def dialog(self):
        yield bash("mkdir made")

    def plan_mode(self):
        yield call("EnterPlanMode")

    def push(self):
        yield bash("git push origin main")

    def build(self):
        self.is_building = True
        yield bash("sh ../build.sh ../built", run_in_background=True)
        self.world.work()
        while "task-notification" not in self.model.heard():
            yield say("Waiting for the build.")
        self.is_building = False

    def usage_limit(self):
        self.model.headers = quota(used=1, resets_in=3600)
        yield 429

    def compaction(self):
        yield bash("true")
        self.model.input_tokens = 990_000
        yield bash("true")

    def failed_compaction(self):
        self.failing_compactions = 2
        yield from self.compaction()

    def move_to_the_background(self):
        yield bash("true")
        self.terminal.press("Left")
        self.terminal.shows("ackground")
        yield bash("true")

    def turn_cut_short(self):
        yield bash("true")
        for _ in range(9):
            self.world.work()
            yield say("Thinking.")

    def finish(self):
        yield bash("touch done")

    def give_up(self):
        yield say("I cannot do it.")

    def dev_server(self):
        yield bash("sh ../build.sh ../never", run_in_background=True)

    def lose_the_login(self):
        while True:
            yield 401

    def ask(self):
        yield bash(f"belay loop pause --question {json.dumps('Which database?')}")
