"""The one table of operations. The slash commands, the terminal, the MCP server and the gate all read it."""

from typing import NamedTuple

from belay.model import flags
from belay.model import parameters as kinds
from belay.model.parameters import Parameter


class Reservation(NamedTuple):
    """Marks an operation as the user's. When the agent calls it, the gate asks, and says that it does *what*."""

    what: str
    tool_is_free: bool = False  # the MCP tool always runs as the agent, who gets a lesser form of it
    bare_is_free: bool = False  # with no operand it only lists


class Command(NamedTuple):
    name: str
    verb: str  # after `belay` in a terminal
    slash: str | None
    tool: str | None
    help: str
    tool_help: str = ""
    parameters: tuple[Parameter, ...] = ()
    operand: Parameter | None = None  # takes the words that follow no flag
    typed_text: Parameter | None = None  # takes them instead after a slash command
    reserved: Reservation | None = None
    read_only: bool = False

    @property
    def every_parameter(self) -> tuple[Parameter, ...]:
        extras = (self.operand, self.typed_text)
        return (*self.parameters, *(extra for extra in extras if extra and extra not in self.parameters))


_LOOP = Parameter("--goal", "goal", kinds.TEXT, "LOOP", "The loop's slug or id. By default it is your own.")
_OFFSET = Parameter("--offset", "offset", kinds.OFFSET, "N", "Skip this many.")
_SESSION = Parameter("--session-id", "session_id", kinds.TEXT, "ID", "Look from this session.")
_HINT = Parameter("--hint", "hint", kinds.TEXT, "TEXT", "A hint for Claude.", tool_name=None)
_FILES = Parameter("--files", "files", kinds.TEXTS, "FILE...", "The files or folders to put back.")
_ITEMS = Parameter("--id", "names", kinds.TEXTS, "ID...", "Requests' numbers, or loops that need review.")

_TABLE = (
    Command(
        "create",
        "loop create",
        "belay-loop",
        "belay_loop_create",
        "Arm a loop, after running its checks once.",
        "Arm a loop: this session is sent back to work until every check passes. Give an objective and checks, or "
        "the goal of an earlier loop. The session is filled in.",
        flags.ARMING,
        operand=next(flag for flag in flags.ARMING if flag.field == "goal"),
        typed_text=flags.OBJECTIVE,
        reserved=Reservation("replaces the loop and its checks"),
    ),
    Command(
        "amend",
        "loop amend",
        "belay-amend",
        "belay_loop_amend",
        "Add or drop a check, or change a loop's bounds.",
        "Add a check to this session's loop. One that fails now, and passes once the work is done, is proof of it.",
        flags.AMENDING,
        operand=_LOOP,
    ),
    Command(
        "status",
        "status",
        "belay-status",
        "belay_status",
        "Show the loop here, its last results and the budget.",
        "This session's loop: unmet checks, holds, budget, and whether a stop would be held. Runs nothing.",
        (_SESSION, Parameter("--cwd", "cwd", kinds.PATH, "DIR", "Look from this folder.")),
        operand=_LOOP,
        read_only=True,
    ),
    Command(
        "assess",
        "assess",
        "belay-assess",
        "belay_assess",
        "Run a loop's checks now. Exits 1 if any fails.",
        "Run a loop's checks now and return their output. Spends no hold and ends nothing.",
        operand=_LOOP,
    ),
    Command(
        "list",
        "loop list",
        "belay-list",
        "belay_loop_list",
        "List the loops on this machine.",
        parameters=(_OFFSET,),
        read_only=True,
    ),
    Command(
        "pause",
        "loop pause",
        "belay-pause",
        "belay_loop_pause",
        "Stop holding the agent. The gate stays on.",
        "Stop being held, when the user told you to stop or only they can unblock the work. The gate stays on.",
        (
            _LOOP,
            Parameter("--note", "note", kinds.TEXT, "TEXT", "Why, for whoever looks next."),
            Parameter("--question", "question", kinds.TEXT, "TEXT", "What the user must decide. An answer resumes."),
        ),
        operand=_LOOP,
    ),
    Command(
        "resume",
        "loop resume",
        "belay-resume",
        "belay_loop_resume",
        "Hold the agent again, with fresh bounds.",
        "Resume this session's paused loop.",
        (_LOOP,),
        operand=_LOOP,
        typed_text=_HINT,
        reserved=Reservation("refills the loop's bounds", tool_is_free=True),
    ),
    Command(
        "disarm",
        "loop disarm",
        "belay-disarm",
        "belay_loop_disarm",
        "End a loop and turn its gate off.",
        "End a loop and turn its gate off. Needs the user's approval.",
        (_LOOP,),
        operand=_LOOP,
        reserved=Reservation("disarms the loop"),
    ),
    Command(
        "report",
        "report",
        "belay-report",
        None,
        "Show what happened in a loop.",
        parameters=(
            _SESSION._replace(help="Report on this session's last loop."),
            Parameter("--markdown", "markdown", kinds.SWITCH, "", "Print it for a pull request."),
            Parameter("--exit-status", "exit_status", kinds.SWITCH, "", "Exit 0 only if the loop converged."),
        ),
        operand=_LOOP,
        read_only=True,
    ),
    Command(
        "restore",
        "restore",
        "belay-restore",
        "belay_restore",
        "Put files back as they were at arming, or at a round.",
        "Put files of this session's loop back as they were at arming (in a plan, at the task's start) or at a round. "
        "What that replaces is saved first, and the user is told.",
        (
            Parameter("--all", "everything", kinds.SWITCH, "", "Every file that is not ignored."),
            Parameter("--to", "to", kinds.POINT, "ROUND", "A round's number, best, or a checkpoint's id."),
            _LOOP,
        ),
        operand=_FILES,
    ),
    Command(
        "diff",
        "diff",
        None,
        None,
        "Show what has changed since arming.",
        parameters=(
            Parameter("--from", "since", kinds.POINT, "ROUND", "Start from this round, and not from arming."),
            Parameter("--to", "to", kinds.POINT, "ROUND", "End at this round or at best, and not at the files now."),
            Parameter("--stat", "stat", kinds.SWITCH, "", "Only list the files."),
            _LOOP,
        ),
        operand=_LOOP,
        read_only=True,
    ),
    Command(
        "approve",
        "approve",
        "belay-approve",
        None,
        "List what waits for you, or approve the items named.",
        operand=_ITEMS,
        reserved=Reservation("approves its own request", bare_is_free=True),
    ),
    Command(
        "reject",
        "reject",
        "belay-reject",
        None,
        "Turn down requests that wait for you.",
        operand=_ITEMS._replace(help="The requests' numbers."),
        reserved=Reservation("takes a request off your list", bare_is_free=True),
    ),
    Command(
        "propose",
        "propose",
        "belay-propose",
        "belay_propose",
        "Show work that could use a loop.",
        "Work that could use a loop, with evidence and ready arguments. Arms nothing.",
        (Parameter("--dismiss", "dismiss", kinds.TEXT, "ID", "Hide a proposal until its signal changes."), _OFFSET),
    ),
)
COMMANDS = {command.name: command for command in _TABLE}
BY_SLASH = {command.slash: command for command in _TABLE if command.slash}
BY_TOOL = {command.tool: command for command in _TABLE if command.tool}
