"""Whatever arrives, in whatever order, the promises hold. These call the dispatcher in this process, for speed."""

import json
import os
import shutil
import uuid

from hypothesis import given, settings
from hypothesis import strategies as st

from belay.base.errors import BelayError, UsageError
from belay.doors.hooks import slash_arguments
from belay.doors.hooks.dispatch import dispatch
from belay.doors.hooks.event import read_event
from belay.doors.server import tools
from belay.engines.context import Watcher
from belay.model.commands import BY_TOOL
from belay.model.flags import ARMING
from belay.model.parameters import bind
from server import exits_0
from world import SESSION

MAX_HOLDS = 3
ARM = f"finish --check 'test -e done' --check 'test ! -e broken' --max-holds {MAX_HOLDS}"


class Session:
    def __init__(self, world):
        self.world = world
        for folder in (world.belay_dir, *world.project.iterdir()):
            shutil.rmtree(folder, ignore_errors=True) if folder.is_dir() else folder.unlink(missing_ok=True)
        self.hook("session-start", source="startup")
        self.slash("loop", ARM)

    def hook(self, event, **fields):
        payload = json.dumps(self.world.payload(event) | fields).encode()
        return dispatch(read_event(event, payload, {"CLAUDE_PID": str(os.getpid())}, uuid.uuid4().hex))

    def slash(self, command, arguments=""):
        self.hook("user-prompt-submit", prompt=f"/belay-{command}")
        return self.hook("user-prompt-expansion", command_name=f"belay-{command}", command_args=arguments)

    def agent_calls(self, tool, **arguments):
        """The user is away, so a call that the gate stops does not happen."""
        if not self.hook("pre-tool-use", tool_name=f"mcp__belay__{tool}", tool_input=arguments).decision:
            try:
                tools.run(BY_TOOL[tool], arguments, host_pid=os.getpid(), from_claude=True, watcher=Watcher())
            except BelayError:
                return

    def toggle(self, name):
        path = self.world.project / name
        path.unlink() if path.exists() else path.touch()

    def gate_is_on(self):
        return bool(self.hook("pre-tool-use", tool_name="Bash", tool_input={"command": "git push"}).decision)

    def state(self):
        return self.world.sql("SELECT state FROM loops WHERE slug = 'finish'")[0][0]


AGENT = {
    "fix": lambda s: s.toggle("done"),
    "break": lambda s: s.toggle("broken"),
    "pause": lambda s: s.agent_calls("belay_loop_pause", goal="finish"),
    "resume": lambda s: s.agent_calls("belay_loop_resume", goal="finish"),
    "disarm": lambda s: s.agent_calls("belay_loop_disarm", goal="finish"),
    "arm again": lambda s: s.agent_calls("belay_loop_create", goal="finish"),
    "assess": lambda s: s.agent_calls("belay_assess"),
    "wake": lambda s: s.hook("user-prompt-submit", prompt="<task-notification>done</task-notification>"),
    "compact": lambda s: s.hook("session-start", source="compact"),
    "restart": lambda s: (s.hook("session-end", reason="other"), s.hook("session-start", source="resume")),
    "plan": lambda s: s.hook("stop", permission_mode="plan"),
}
USER = {"pause", "resume", "disarm", "status", "approve"}
STEPS = st.sampled_from([*AGENT, *["stop"] * 10, "swap", *(f"/{command}" for command in sorted(USER))])


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=8, max_size=25))
def test_holds_are_bounded_convergence_is_measured_and_only_the_user_lifts_the_gate(world, steps):
    session, holds = Session(world), 0
    for step in steps:
        was_gated, before = session.gate_is_on(), session.state()
        if step.startswith("/"):
            reply = session.slash(step[1:])
            holds = 0 if step == "/resume" and reply.context else holds
        elif step == "stop":
            holds += bool(session.hook("stop").context)
        elif step == "swap" and was_gated:
            session.agent_calls("belay_loop_create", objective="easier", criteria=[exits_0("true")])
        elif step in AGENT:
            AGENT[step](session)
        assert holds <= MAX_HOLDS
        assert world.sql("SELECT count(*) FROM loops") == [(1,)]
        if was_gated and not step.startswith("/"):
            assert session.gate_is_on()
        if session.state() == "converged" != before:
            assert step == "stop"
            assert {path.name for path in world.project.iterdir()} == {"done"}


TEXT = st.text(st.characters() | st.sampled_from("\0\n\ud800/"), max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["command", "type", "prompt", "file_path"]), inner)
    ),
    max_leaves=6,
)
FIELDS = [
    "cwd",
    "tool_input",
    "tool_use_id",
    "permission_mode",
    "background_tasks",
    "session_crons",
    "prompt",
    "source",
]
FIELDS += ["agent_id", "agent_transcript_path", "command_args"]
EVENTS = ["pre-tool-use", "stop", "session-start", "user-prompt-submit", "subagent-start", "subagent-stop"]


def test_no_payload_makes_the_dispatcher_raise_or_allow(world):
    session = Session(world)

    @settings(max_examples=300)
    @given(
        st.sampled_from(EVENTS),
        st.sampled_from(["Bash", "Agent", "Write", "WebSearch", "mcp__a__send", 5]),
        st.just(SESSION) | JSON,
        st.dictionaries(st.sampled_from(FIELDS), JSON, max_size=4),
    )
    def check(event, tool, session_id, fields):
        rendered = session.hook(event, tool_name=tool, session_id=session_id, **fields).render(event)
        assert json.loads(rendered or "{}").get("hookSpecificOutput", {}).get("permissionDecision") != "allow"

    check()


TAKES_VALUE = {flag.flag: bool(flag.metavar) for flag in ARMING}


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*TAKES_VALUE, *"\"'`\\=“”— \n", " ", " ", "5", "2h", "[", "nan"]) | TEXT).map("".join))
def test_slash_arguments_are_read_or_refused_with_a_reason(typed):
    try:
        text, flags = slash_arguments.split(typed, TAKES_VALUE)
        bind(ARMING, flags)
    except UsageError as error:
        assert str(error)
    else:
        assert text in typed


@given(st.text(st.characters(exclude_characters='-—–"`“'), min_size=1).map(str.strip), st.text())  # noqa: RUF001
def test_an_objective_and_a_quoted_check_arrive_unchanged(objective, check):
    quoted = '"go ' + check.replace("\\", "\\\\").replace('"', '\\"') + '"'
    expected = (f"do {objective}".strip(), {"--check": [f"go {check}"]})
    assert slash_arguments.split(f"do {objective} --check {quoted}", TAKES_VALUE) == expected
