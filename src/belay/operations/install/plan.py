"""Work out what install and uninstall would change. Nothing here writes."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from belay.base import paths
from belay.base.errors import BelayError
from belay.operations.install import edits, entries, files, plugin
from belay.operations.install.document import Document, Refusal
from belay.operations.install.files import Change, Kind
from belay.operations.install.receipt import Receipt

PLUGIN_NOTE = "The belay plugin supplies the hooks, slash commands and MCP server, so no second set is added."
NODE_NOTE = (
    "The Node belay's entries are replaced, and its files are kept. New loops use the embedded engine: "
    'to create them in keyoku as before, set engine: "keyoku" in {config}.'
)
OTHER_SERVER_NOTE = (
    "Another MCP server is called belay, and is left alone. Loops work without ours. "
    "To add it, run `claude mcp remove belay`, then install again."
)
STATUS_LINE_NOTE = "Your status line is kept. `belay install --statusline` runs belay's in front of it."


class Plan:
    """The changes to make, in order, and notes for the user.

    *undone* is empty for an install. For an uninstall it names the files that leave the receipt.
    """

    def __init__(self) -> None:
        self.receipt = Receipt()
        self.changes: list[Change] = []
        self.notes: list[str] = []
        self.undone: list[Path] = []

    def add(self, change: Change) -> None:
        if change.before != change.after:
            files.require_writable(change)
            self.changes.append(change)

    def edit(self, document: Document, after: bytes | None) -> None:
        self.add(Change(document.path, "json", document.content, after, document.patch, document.diff))

    def place(self, path: Path, kind: Kind, content: bytes, *, wanted: bool = True) -> None:
        """Put *content* at *path*, or take it away. What belay did not put there, or the user has edited, stays."""
        before = files.read(path, kind)
        if before in (None, content) or self.receipt.untouched(path, before):
            self.add(Change(path, kind, before, content if wanted else None))
        elif wanted or str(path) in self.receipt.versions:
            self.notes.append(f"{path} is left alone: belay did not write what it holds.")


class Options(NamedTuple):
    mcp: bool = True
    wrap_status_line: bool = False


def settings_path() -> Path:
    return paths.claude_dir() / "settings.json"


def command_link() -> Path:
    return platformdirs.user_bin_path() / "belay"


def read_document(path: Path) -> Document:
    """Read one of Claude Code's files. An empty .claude.json is refused, since Claude Code never leaves it so."""
    document = Document(path, files.read_settled(path))
    if path == paths.claude_json() and document.content is not None and document.is_blank:
        problem = f"{path} is empty, so another program may be writing it"
        raise Refusal(problem, "Wait for that to finish, or write {} into the file if nothing is")
    return document


def install(options: Options) -> Plan:
    _refuse_throwaway_copy()
    plan = Plan()
    settings = read_document(settings_path())
    state = read_document(paths.claude_json()) if options.mcp else Document(paths.claude_json(), None)
    server = entries.field(state.data, *edits.SERVER)
    if entries.node_hooks(settings.data) or entries.is_node_server(server):
        plan.notes.append(NODE_NOTE.format(config=paths.belay_dir() / "config.json"))

    # What the other entries point at comes first, so that they work from the moment they are written.
    if plugin.is_plugin():
        _set_stable_link(plan, bytes(plugin.root()))
    if entries.plugin_choice(settings.data) or plugin.is_plugin():
        _leave_it_to_the_plugin(plan, settings, state)
    else:
        edits.add_hooks(settings)
        _place_prompts(plan, wanted=True)
        if options.mcp and not edits.add_server(state):
            plan.notes.append(OTHER_SERVER_NOTE)
    edits.remove_hooks(settings, entries.node_hooks(settings.data))
    if not edits.add_status_line(settings, wrap=options.wrap_status_line):
        plan.notes.append(STATUS_LINE_NOTE)
    plan.edit(settings, settings.edited())
    plan.edit(state, state.edited())
    if not plugin.is_wheel():  # pipx, uv or pip has put a command there
        _link_command(plan)
    return plan


def uninstall(options: Options) -> Plan:
    plan = Plan()
    settings = _undo(plan, settings_path(), _clear_settings)
    if options.mcp:
        _undo(plan, paths.claude_json(), _clear_state)
    _clear_tokenrooms_backup(plan)
    plan.undone += _place_prompts(plan, wanted=False)
    # Each Claude Code config folder has its own settings, and they share the links.
    edited_settings = {Path(path) for path in plan.receipt.versions if path.endswith("/settings.json")}
    if edited_settings <= {settings.path}:
        plan.place(command_link(), "link", bytes(plugin.launcher()), wanted=False)
        _set_stable_link(plan, None)
        plan.undone += [command_link(), plugin.stable_link()]
    if entries.plugin_choice(settings.data):
        plan.notes.append("The plugin is still enabled. To remove it too, type /plugin uninstall belay in Claude Code.")
    return plan


def _leave_it_to_the_plugin(plan: Plan, settings: Document, state: Document) -> None:
    plan.notes.append(PLUGIN_NOTE)
    edits.remove_server(state, entries.is_node_server, state.data)
    # A plugin that is on for one project or session does not stand in for entries that apply everywhere.
    if entries.plugin_choice(settings.data):
        edits.remove_hooks(settings, entries.our_hooks(settings.data))
        edits.remove_server(state, entries.is_our_server, state.data)
        _place_prompts(plan, wanted=False)


def _set_stable_link(plan: Plan, target: bytes | None) -> None:
    """Point the link to the plugin at *target*, or remove it. A file or folder of that name is someone else's."""
    link = plugin.stable_link()
    if link.is_symlink() or not link.exists():
        plan.add(Change(link, "link", files.read(link, "link"), target))
    elif target:
        raise Refusal(f"{link} is in the way of belay's link", "Move it, or set BELAY_DIR to another folder")


def _link_command(plan: Plan) -> None:
    """Add the `belay` command. Claude Code does not need it, so trouble with it stops nothing else."""
    link = command_link()
    try:
        plan.place(link, "link", bytes(plugin.launcher()))
    except Refusal as refusal:
        plan.notes.append(f"No `belay` command is added: {refusal.problem}. Use {plugin.launcher()} instead.")
    else:
        if str(link.parent) not in os.get_exec_path():
            plan.notes.append(f"Add {link.parent} to your PATH to run `belay` in a terminal.")


def _place_prompts(plan: Plan, *, wanted: bool) -> list[Path]:
    """Add or remove the slash commands and subagents, and remove those of earlier releases. Return all their paths."""
    placed = []
    for name in entries.PROMPT_FOLDERS:
        folder = paths.claude_dir() / name
        shipped = {folder / file: content for file, content in entries.wanted_prompts(name).items()}
        retired = [path for path in plan.receipt.files_in(folder) if path not in shipped]
        for path, content in shipped.items():
            plan.place(path, "file", content, wanted=wanted)
        for path in retired:
            plan.place(path, "file", b"", wanted=False)
        placed += [*shipped, *retired]
    return placed


def _undo(plan: Plan, path: Path, clear: Callable[[Document, object], None]) -> Document:
    """Take belay's entries out of *path*. If nobody else has edited it, the original bytes come back."""
    document = read_document(path)
    backup = plan.receipt.backup(path)
    original = Document(path, backup.read_bytes() if backup else None)
    if document.content is not None:
        clear(document, original.data)
        if plan.receipt.created(path) and not document.data:
            plan.edit(document, None)
        elif backup and plan.receipt.untouched(path, document.content):
            clear(original, None)  # it has belay's entries if an earlier receipt was lost
            plan.edit(document, original.edited())
        else:
            plan.edit(document, document.edited())
    plan.undone.append(path)
    return document


def _clear_tokenrooms_backup(plan: Plan) -> None:
    """Take belay's status line out of the copy from which `tokenroom uninstall` would bring it back."""
    with suppress(Refusal):
        backup = read_document(paths.claude_dir() / "settings.json.tokenroom-bak")
        edits.remove_status_line(backup)
        plan.edit(backup, backup.edited())


def _clear_settings(settings: Document, original: object) -> None:
    edits.restore_node_hooks(settings, original)
    edits.remove_hooks(settings, entries.our_hooks(settings.data), original)
    edits.remove_status_line(settings)


def _clear_state(state: Document, original: object) -> None:
    edits.restore_node_server(state, original)
    edits.remove_server(state, entries.is_our_server, original)


def _refuse_throwaway_copy() -> None:
    for folder in plugin.root().parents:
        # uv and pipx tag their caches. A virtual environment may carry the same tag, and is there to stay.
        is_cache = (folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists()
        if is_cache or folder.name == "_npx":
            raise BelayError(
                f"this copy of belay is in a cache, {folder}, and its hooks would break when that is cleared.\n"
                "Nothing was changed. Install belay with `uv tool install` or `pipx install`, then run `belay install`."
            )
