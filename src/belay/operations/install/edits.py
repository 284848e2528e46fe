"""The edits that put belay's entries into Claude Code's settings, and those that take them out."""

from collections.abc import Callable
from typing import Any

from belay.operations.install import entries, plugin
from belay.operations.install.document import Document, Place
from belay.operations.install.entries import NAME, Hook, StatusLine, field

SERVER = ("mcpServers", NAME)
_GROUP_DEPTH = 3  # a group of hooks is at /hooks/EVENT/INDEX


def add_hooks(settings: Document) -> None:
    """Leave exactly one of each of belay's hooks. One that is there already is brought up to date where it stands."""
    present = entries.our_hooks(settings.data)
    first_in_role = {hook.role: hook for hook in reversed(present)}
    kept = set()
    for wanted in entries.wanted_hooks():
        if found := first_in_role.get(wanted.role):
            settings.update(_place(found), found.entry | wanted.entry)
            kept.add(_place(found))
        else:
            _append(settings, wanted)
    remove_hooks(settings, [hook for hook in present if _place(hook) not in kept])


def remove_hooks(settings: Document, unwanted: list[Hook], original: object = None) -> None:
    """Remove single hooks, with the containers that this empties unless the *original* settings had them too."""
    for hook in reversed(unwanted):
        place = _place(hook)
        if len(hook.group["hooks"]) == 1:
            place = place[:_GROUP_DEPTH]
        _remove(settings, place, original)


def restore_node_hooks(settings: Document, original: object) -> None:
    present = {hook.event for hook in entries.node_hooks(settings.data)}
    for hook in entries.node_hooks(original):
        if hook.event not in present:
            _append(settings, hook)


def add_status_line(settings: Document, *, wrap: bool) -> bool:
    """Set or repair belay's status line, in front of the user's own if *wrap*. Return whether it is now in place.

    It always goes in front of tokenroom's, which keeps the cost of only one session.
    """
    line = StatusLine(str(plugin.launcher()))
    theirs = field(settings.data, "statusLine", "command")
    if ours := entries.our_status_line(settings.data):
        _set_status_command(settings, line._replace(then=ours.then).command())
    elif settings.get("statusLine") is None:
        # Claude Code draws the line before the Stop hook has answered, and by itself not again until the next turn.
        settings.add(("statusLine",), {"type": "command", "command": line.command(), "refreshInterval": 10})
    elif isinstance(theirs, str) and (wrap or entries.is_tokenrooms(theirs)):
        _set_status_command(settings, line._replace(then=theirs).command())
    else:
        return False
    return True


def remove_status_line(settings: Document) -> None:
    match entries.our_status_line(settings.data):
        case StatusLine(then=None):
            settings.remove(("statusLine",))
        case StatusLine(then=str(theirs)):
            _set_status_command(settings, theirs)


def add_server(state: Document) -> bool:
    """Register the MCP server. Return False if someone else's has its name."""
    state.require(dict, "mcpServers")
    server = state.get(*SERVER)
    if server is None:
        state.add(SERVER, entries.wanted_server())
    elif entries.is_our_server(server) or entries.is_node_server(server):
        state.update(SERVER, server | entries.wanted_server())
    else:
        return False
    return True


def remove_server(state: Document, unwanted: Callable[[object], bool], original: object = None) -> None:
    if unwanted(field(state.data, *SERVER)):
        _remove(state, SERVER, original)


def restore_node_server(state: Document, original: object) -> None:
    server, theirs = field(state.data, *SERVER), field(original, *SERVER)
    if not entries.is_node_server(theirs):
        return
    if entries.is_our_server(server):
        state.update(SERVER, server | theirs)
    elif server is None:
        state.require(dict, "mcpServers")
        state.add(SERVER, theirs)


def _place(hook: Hook) -> Place:
    return ("hooks", hook.event, hook.group_index, "hooks", hook.position)


def _append(settings: Document, hook: Hook) -> None:
    settings.require(dict, "hooks")
    settings.require(list, "hooks", hook.event)
    place = ("hooks", hook.event, len(settings.get("hooks", hook.event)))
    settings.add(place, hook.group | {"hooks": [hook.entry]})


def _remove(document: Document, place: Place, original: object) -> None:
    """Remove the value at *place*, or the outermost container that belay added and that holds nothing else."""
    while 1 < len(place) <= _GROUP_DEPTH:
        container = place[:-1]
        was_there = field(original, *map(str, container)) is not None
        if was_there or len(document.get(*container)) > 1:
            break
        place = container
    document.remove(place)


def _set_status_command(settings: Document, command: str) -> None:
    line: dict[str, Any] = settings.get("statusLine")
    settings.update(("statusLine",), line | {"command": command})
