"""The flags that arm or amend a loop, the commonest first."""

from belay.model import parameters as kinds
from belay.model.parameters import Parameter

OBJECTIVE = Parameter("--objective", "objective", kinds.TEXT, "TEXT", "What the loop is for.")
CHECK = Parameter("--check", "commands", kinds.TEXTS, "COMMAND", "A command that must exit 0. Repeat it for more.")

BOUNDS = (
    Parameter("--max-time", "max_time_s", kinds.DURATION, "2h", "Let go after this long, such as 90m or 8h."),
    Parameter("--max-holds", "max_holds", kinds.COUNT, "N", "Let go after this many holds."),
    Parameter("--max-cost", "max_cost", kinds.DOLLARS, "DOLLARS", "Let go after spending this much."),
)

EXCEPTIONS = (
    Parameter(
        "--known-failure",
        "known_failures",
        kinds.TEXTS,
        "NAME",
        "A test that may go on failing. Repeat it for more.",
        users_only=True,
    ),
    Parameter(
        "--allow",
        "allow",
        kinds.PATTERNS,
        "PATTERN",
        "Let commands that match this regular expression through the gate.",
        users_only=True,
    ),
)

COMMON = (
    CHECK,
    Parameter("--plan", "plan", kinds.PATH, "FILE", "Work through the tasks of a Markdown list."),
    Parameter("--minimize", "minimize", kinds.TEXT, "COMMAND", "Lower the last number that this command prints."),
    Parameter("--maximize", "maximize", kinds.TEXT, "COMMAND", "Raise the last number that this command prints."),
    Parameter("--target", "target", kinds.NUMBER, "N", "The number at which a metric is done."),
    Parameter("--unattended", "unattended", kinds.SWITCH, "", "Never wait for an answer: queue it instead."),
    *BOUNDS,
    Parameter("--commit", "commit", kinds.SWITCH, "", "Commit each finished task."),
    Parameter("--review", "review", kinds.SWITCH, "", "Have a fresh subagent review the work at the end."),
    Parameter(
        "--allow-passing",
        "allow_passing",
        kinds.SWITCH,
        "",
        "Passing is enough, as for a refactor: ask for no proof of a change.",
        users_only=True,
    ),
    Parameter(
        "--allow-test-edits",
        "allow_test_edits",
        kinds.SWITCH,
        "",
        "Let the agent change tests and their settings.",
        users_only=True,
    ),
    *EXCEPTIONS,
    Parameter("--constraint", "constraints", kinds.TEXTS, "TEXT", "A rule for the agent to keep.", tool_name=None),
)

RARE = (
    Parameter("--timeout", "timeout_s", kinds.TIMEOUT, "10m", "How long each check may take."),
    Parameter("--criteria", "criteria", kinds.JSON_OBJECTS, "JSON", "Checks as {description, probe, assert}."),
    Parameter("--constraints", "constraints", kinds.JSON_TEXTS, "JSON", "Rules as an array of strings."),
    Parameter("--goal", "goal", kinds.TEXT, "LOOP", "Arm an earlier loop or a keyoku goal."),
    Parameter(
        "--max-iterations",
        "max_iterations",
        kinds.COUNT,
        "N",
        "keyoku's iterations, or else the holds.",
        tool_name="maxIterations",
    ),
    Parameter("--confirm-autonomous", "confirm_autonomous", kinds.SWITCH, "", "Make a keyoku goal autonomous."),
    Parameter("--scope", "scope", kinds.SCOPE, "session|global", "Hold one session, or all under the folder."),
    Parameter("--session-id", "session_id", kinds.TEXT, "ID", "The session to hold."),
    Parameter("--cwd", "cwd", kinds.PATH, "DIR", "Where the checks run."),
    Parameter("--proposal-id", "proposal_id", kinds.TEXT, "ID", "The proposal that this loop takes up."),
)

ARMING = (OBJECTIVE, *COMMON, *RARE)
AMENDING = (
    CHECK,
    Parameter("--drop-check", "dropped", kinds.TEXTS, "ID", "Remove the check with this id.", users_only=True),
    *EXCEPTIONS,
    *(bound._replace(users_only=True) for bound in BOUNDS),
)
