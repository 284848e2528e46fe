"""Judge the tools that run no shell command: Claude Code's editors and MCP tools."""

import re
from collections.abc import Iterator, Mapping

from belay.gate import reserved
from belay.gate.finding import CONTROL, DATA, NETWORK, SEND, TOO_LARGE, Finding, Place
from belay.gate.host_tools import judge_host_tool
from belay.gate.hosts import is_local
from belay.gate.sql import is_destructive
from belay.gate.territory import Effect, Territory
from belay.shell.limits import LimitError
from belay.shell.site import Site, absolute

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_PATH_KEYS = "path paths file_path filePath notebook_path relative_path file filename source destination target"
_KEYOKU_CONTROLS = {
    "goal_unfocus": "drops the goal that the loop holds",
    "goal_focus": "changes which goal the loop holds",
    "goal_update": "changes a goal or its checks",
    "goal_delete": "deletes a goal",
}

# The first of these verbs in a tool's name says what it does, so `get_post` reads and `post_message` sends.
_LOOKUPS = "get list search read retrieve"
_READS = f"""{_LOOKUPS} fetch find query describe view show check count lookup download preview validate status inspect
    browse resolve explain analyze diff is has can wait watch"""
_ACTS = {
    "sends something to other people": "send sendmail post reply forward tweet broadcast notify invite share respond",
    "publishes or deploys": "publish unpublish deploy redeploy push upload promote rollback",
    "merges changes": "merge",
    "deletes something": "delete remove destroy drop purge trash terminate truncate wipe erase revoke uninstall",
    "moves money": "pay refund charge",
}
_ALSO_NOUNS = ("post", "merge", "deploy", "upload", "reply", "invite", "tweet", "refund", "charge")  # `post_list`
_NOUN_READS = "get list search read query changes diff diffs"
_CHANGES = """create add update edit write save submit close schedule trigger run rerun dispatch approve cancel fork
    apply finalize reset scale"""
_VERBS = frozenset(" ".join([_READS, _CHANGES, *_ACTS.values()]).split())
# A change to one of these is seen by other people.
_SHARED = """message messages comment comments draft email mail issue issues pull pr merge release review repository
    repo gist post reply reaction ticket workflow pipeline deployment invoice payment refund migration sms subscription
    payout kubectl helm cluster"""
_FILE_CHANGES = "write edit create move rename copy append replace insert patch update save delete remove"
# The Node original asks about any name that has one of these in it, the server's part included.
_SENDS = "send|publish|add_message|post_message|create_draft"
_KEYOKU_ACTS = {
    "connector_call": "calls another service through keyoku, where the gate cannot see it",
    "workflow_execute": "runs a keyoku workflow, whose steps the gate cannot see",
    "approval_approve": "approves an action that keyoku holds for you",
}


def judge_tool(name: str, arguments: Mapping[str, object], place: Place) -> list[Finding]:
    """Return what a call of the tool *name* does, apart from any shell code in it."""
    if name in _EDITORS:
        return _judge_files("edit", arguments, place)
    if name.startswith("mcp__"):
        return list(_judge_mcp(name, arguments, place))
    return list(judge_host_tool(name, arguments))


def _judge_mcp(name: str, arguments: Mapping[str, object], place: Place) -> Iterator[Finding]:
    server, _, tool = name.removeprefix("mcp__").partition("__")
    if found := reserved.judge_tool(tool):
        yield found
    elif tool in _KEYOKU_CONTROLS and "keyoku" in server.lower():
        yield Finding(CONTROL, _KEYOKU_CONTROLS[tool], protected=True)
    elif tool in _KEYOKU_ACTS and "keyoku" in server.lower():
        yield Finding(SEND, _KEYOKU_ACTS[tool])
    elif server not in ("belay", "plugin_belay_belay"):
        words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool).lower())
        if _has(words, _FILE_CHANGES) and not _is_hosted(arguments):
            yield from _judge_files(_effect_of(words), arguments, place)
        if found := _judge_service(words, arguments):
            yield found
        elif re.search(_SENDS, "_".join([server.lower(), *words])) and not _only_looks_up(words):
            yield Finding(SEND, "may send or publish something")


def _only_looks_up(words: list[str]) -> bool:
    """Tell whether a name is like `list_senders`, in which sending is no act but what the lookup is about."""
    verbs = [word for word in words if word in _VERBS]
    return bool(verbs) and verbs[0] in _LOOKUPS.split() and not _has(words, "send resend publish and then")


def _judge_service(words: list[str], arguments: Mapping[str, object]) -> Finding | None:
    only_paths = arguments.keys() <= {*_PATH_KEYS.split(), "recursive"}
    if _has(words, "file directory folder") and _paths(arguments) and only_paths and _has(words, "delete remove"):
        return None
    if words[:1] == ["browser"]:  # dropping and uploading in a page under test
        return None
    searches = _has(words, "search find") and not _has(words, "sql")
    return _judge_name(words, arguments) or (None if searches else _judge_request(arguments))


def _judge_name(words: list[str], arguments: Mapping[str, object]) -> Finding | None:
    if "and" in words:
        at = words.index("and")
        return _judge_name(words[:at], arguments) or _judge_name(words[at + 1 :], arguments)
    verbs = [word for word in words if word in _VERBS]
    verb = verbs[0] if verbs else ""
    if verb in _READS.split() or (verb in _ALSO_NOUNS and words[-1] in _NOUN_READS.split()):
        return None
    if verb in _CHANGES.split() and (_is_hosted(arguments) or _has(words, _SHARED)):
        return Finding(SEND, "changes something that other people see")
    for why, acts in _ACTS.items():
        if _has(verbs, acts):
            return Finding(SEND, why)
    return None


def _is_hosted(arguments: Mapping[str, object]) -> bool:
    return {"owner", "repo"} <= arguments.keys() or "branch_id" in arguments


def _judge_request(arguments: Mapping[str, object]) -> Finding | None:
    """Judge a general tool, such as `query` or `fetch`, by what it is given."""
    sql, method, url = arguments.get("sql") or arguments.get("query"), arguments.get("method"), arguments.get("url")
    if isinstance(sql, str) and is_destructive(sql):
        return Finding(DATA, "runs destructive SQL")
    if isinstance(url, str) and str(method).upper() in ("POST", "PUT", "PATCH", "DELETE") and not is_local(url):
        return Finding(NETWORK, "sends data to a remote server")
    return None


def _effect_of(words: list[str]) -> Effect:
    if _has(words, "delete remove"):
        return "delete tree"
    return "move" if _has(words, "move rename") else "edit"


def _judge_files(effect: Effect, arguments: Mapping[str, object], place: Place) -> list[Finding]:
    site = Site(place.root, place.env)
    territory = Territory(place, site)
    paths = [site.home + path[1:] if path.startswith("~/") else path for path in _paths(arguments)]
    try:
        return [finding for path in paths for finding in territory.judge(effect, absolute(path, place.cwd))]
    except LimitError as error:
        return [Finding(TOO_LARGE, f"cannot be read: {error}", protected=True)]


def _paths(arguments: Mapping[str, object]) -> list[str]:
    values = [arguments.get(key) for key in _PATH_KEYS.split()]
    listed = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in listed if isinstance(item, str) and item]


def _has(words: list[str], wanted: str) -> bool:
    return not set(words).isdisjoint(wanted.split())
