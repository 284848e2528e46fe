"""The slash commands. The hook answers them itself, so they do not depend on the model."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from belay.base.config import Config
from belay.base.errors import BelayError, UsageError
from belay.base.text import clean
from belay.doors.hooks import slash_arguments, twins
from belay.doors.hooks.event import Event, Reply, shown
from belay.loop import lifecycle
from belay.model.loop import Caller
from belay.store import loops, requests
from belay.store.database import Store, StoreError, open_store


class Typed(NamedTuple):
    """One command as the user typed it."""

    store: Store
    config: Config
    caller: Caller
    name: str | None  # the free text
    flags: Mapping[str, list[str]]

    def value(self, flag: str) -> str | None:
        return self.flags.get(flag, [None])[-1]

    def offset(self) -> int:
        offset = self.value("--offset") or "0"
        if not (offset.isdecimal() and len(offset) < 10):
            raise UsageError("--offset takes a whole number.")
        return int(offset)


def at_command(event: Event, config: Config) -> Reply:
    command = event.text("command_name").removeprefix("belay:")
    if command not in (*_COMMANDS, *_WIRING, "belay-loop"):
        return Reply()
    try:
        return _run(command, event, config)
    except BelayError as error:
        return shown(f"belay: {clean(str(error))}")


def _run(command: str, event: Event, config: Config) -> Reply:
    caller, arguments = event.caller(), event.text("command_args")
    try:
        with open_store() as store:
            if not twins.is_first(store, event):
                return Reply()
            if command == "belay-loop":
                from belay.doors.hooks.slash_loop import start_loop

                _enter(store, event)
                return start_loop(store, config, event)
            if command in _COMMANDS:
                handler, flags = _COMMANDS[command]
                text, given = slash_arguments.split(arguments, flags)
                if command == "belay-resume":
                    _enter(store, event)
                answer = handler(Typed(store, config, caller, text or None, given))
                return shown(answer) if isinstance(answer, str) else answer
    except StoreError as error:
        if command == "belay-disarm":
            from belay.loop.control import disarm_without_store
            from belay.views.changes import disarmed_text

            return shown(disarmed_text(disarm_without_store(caller, error)))
        if command not in _WIRING:
            raise
    return shown(_WIRING[command](arguments))


def _enter(store: Store, event: Event) -> None:
    """SessionStart may have come before the runtime was ready."""
    if event.session_id:
        lifecycle.enter(store, event.session_id, cwd=event.caller().cwd, host_pid=event.host_pid, now=time.time())


def _status(typed: Typed) -> str:
    from belay.loop.status import status
    from belay.views.status import status_text

    return status_text(status(typed.store, typed.config, typed.caller, typed.name))


def _assess(typed: Typed) -> str:
    from belay.loop.assess import assess
    from belay.loop.measure import Watcher
    from belay.views.changes import assessed_text

    return assessed_text(assess(typed.store, typed.config, typed.caller, typed.name, Watcher()))


def _list(typed: Typed) -> str:
    from belay.loop.listing import list_loops
    from belay.views.lists import loops_text

    return loops_text(list_loops(typed.store, typed.config, offset=typed.offset()))


def _propose(typed: Typed) -> str:
    from belay.operations.proposals.scan import propose
    from belay.views.lists import proposals_text

    dismiss = typed.value("--dismiss")
    return proposals_text(propose(typed.store, typed.config, typed.caller, dismiss=dismiss, offset=typed.offset()))


def _pause(typed: Typed) -> str:
    from belay.loop.control import pause
    from belay.views.changes import paused_text

    return paused_text(pause(typed.store, typed.config, typed.caller, typed.name, typed.value("--note")))


def _resume(typed: Typed) -> Reply:
    from belay.doors.hooks.slash_loop import back_to_work
    from belay.loop.control import resume
    from belay.views.changes import resumed_text

    reply = resume(typed.store, typed.config, typed.caller, typed.name)
    return back_to_work(typed.store, typed.config, typed.caller, reply["goalId"], resumed_text(reply))


def _disarm(typed: Typed) -> str:
    from belay.loop.control import disarm
    from belay.views.changes import disarmed_text

    return disarmed_text(disarm(typed.store, typed.config, typed.caller, typed.name))


def _approve(typed: Typed) -> str:
    from belay.loop.approvals import approve, pending
    from belay.views.changes import approved_text
    from belay.views.lists import pending_text

    name = typed.name
    own = loops.last_of_session(typed.store, typed.caller.session_id or "")
    # This session has just been told what changed, and there is nothing else that it could mean.
    if not name and own and own.state == "needs-review" and not requests.waiting(typed.store, own.id):
        name = own.id
    if not name:
        return pending_text(pending(typed.store))
    return approved_text(approve(typed.store, typed.config, typed.caller, name))


def _report(typed: Typed) -> str:
    from belay.loop.report import report
    from belay.views.report import report_markdown, report_text

    record = report(typed.store, typed.config, typed.caller, typed.name)
    if "--markdown" in typed.flags:
        return f"belay: the report on {record['slug']}, as Markdown\n{report_markdown(record)}"
    return report_text(record)


def _doctor(arguments: str) -> str:
    from belay.operations.doctor import report

    return report.run()


def _setup(arguments: str) -> str:
    from belay.operations.install import setup

    text, given = slash_arguments.split(arguments, {"--statusline": False, "--dry-run": False})
    if text:
        raise UsageError("/belay-setup takes only --statusline and --dry-run. Nothing was changed.")
    return setup.run(statusline="--statusline" in given, dry_run="--dry-run" in given)


# Each command with its flags, and whether each flag takes a value.
_COMMANDS: dict[str, tuple[Callable[[Typed], str | Reply], dict[str, bool]]] = {
    "belay-status": (_status, {}),
    "belay-assess": (_assess, {}),
    "belay-list": (_list, {"--offset": True}),
    "belay-propose": (_propose, {"--dismiss": True, "--offset": True}),
    "belay-pause": (_pause, {"--note": True}),
    "belay-resume": (_resume, {}),
    "belay-disarm": (_disarm, {}),
    "belay-approve": (_approve, {}),
    "belay-report": (_report, {"--markdown": False}),
}
_WIRING = {"belay-doctor": _doctor, "belay-setup": _setup}  # these work without the database
