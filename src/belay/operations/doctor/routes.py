"""How Claude Code reaches belay: through the plugin, through entries in its settings, or not at all."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from belay.base import jsonish, paths
from belay.operations.doctor.finding import Finding, info, ok, problem, warning
from belay.operations.install import entries, files, plan, plugin, wiring
from belay.operations.install.document import Refusal
from belay.operations.install.entries import Hook, field
from belay.operations.install.summary import short

INSTALL = "Run `belay install`."


class Routes(NamedTuple):
    wiring: wiring.Wiring
    plugin_root: Path | None
    settings_hooks: list[Hook]

    def plugin_hooks(self) -> list[Hook]:
        return entries.wanted_hooks(self.plugin_root) if self.plugin_root else []

    def server(self) -> dict[str, Any] | None:
        registered: dict[str, Any] | None = self.wiring.servers.get(entries.NAME)
        if entries.is_our_server(registered):
            return registered
        return entries.wanted_server(self.plugin_root) if self.plugin_root else None


def find(cwd: Path) -> Routes:
    wired = wiring.read(cwd)
    root = _plugin_root() if wired.plugin_enabled() else None
    return Routes(wired, root, list(filter(entries.is_our_hook, wired.hooks())))


def _plugin_root() -> Path | None:
    """Find the copy that Claude Code runs: a marketplace that is a local folder in place, any other from its cache."""
    if plugin.is_plugin():
        return plugin.root()
    folder = paths.claude_dir() / "plugins"
    marketplaces = jsonish.read(folder / "known_marketplaces.json")
    places = []
    for name, copies in jsonish.table(field(jsonish.read(folder / "installed_plugins.json"), "plugins")).items():
        plugin_name, _, marketplace = name.partition("@")
        if plugin_name == entries.NAME:
            places.append(field(marketplaces, marketplace, "source", "path"))
            places += [field(copy, "installPath") for copy in jsonish.items(copies)]
    return next((Path(place) for place in places if place and os.path.exists(f"{place}/hooks/entry")), None)


def claude_files(routes: Routes) -> Iterator[Finding]:
    for path in [*routes.wiring.settings, paths.claude_json()]:
        try:
            plan.read_document(path)
        except Refusal as refusal:
            yield problem("settings", refusal.problem, f"{refusal.fix}.")


def hooks(routes: Routes) -> Iterator[Finding]:
    faults = list(_hook_faults(routes))
    yield from faults
    if not any(fault.level == "problem" for fault in faults):
        source = f"the plugin in {short(routes.plugin_root)}" if routes.plugin_root else "settings"
        yield ok("hooks", f"all {len(entries.wanted_hooks())} are in place, from {source}")


def _hook_faults(routes: Routes) -> Iterator[Finding]:
    wired = routes.wiring
    if wired.setting("disableAllHooks") is True:
        where = [short(path) for path, settings in wired.settings.items() if field(settings, "disableAllHooks")]
        yield problem("hooks", "disableAllHooks is on, so nothing is held or gated", f"Remove it from {where[-1]}.")
    if wired.plugin_enabled() and routes.plugin_root is None:
        yield problem("hooks", "the plugin is enabled, but its files are gone", "Type /plugin install belay@belay.")
    if any(map(entries.is_node_hook, wired.hooks())):
        yield problem("hooks", "the Node belay's hooks are installed, and answer as well", INSTALL)
    for script in sorted({hook.entry["command"] for hook in routes.settings_hooks}):
        if not os.access(script, os.X_OK):
            yield problem("hooks", f"stale path: {short(script)} is gone or cannot be run", INSTALL)
    counts = Counter(hook.event for hook in routes.settings_hooks)
    if routes.plugin_root and counts:
        message = "doubled: belay is installed both as a plugin and in settings, and only one of them answers"
        yield warning("hooks", message, "Run `belay uninstall`, then /belay-setup, to keep just the plugin.")
    elif doubled := [event for event, count in counts.items() if count > 1]:
        fix = "Run `belay install`, and remove any copies from the project's .claude folder."
        yield problem("hooks", f"doubled: {', '.join(doubled)}", fix)
    missing = [hook.event for hook in entries.wanted_hooks() if hook.event not in counts]
    if missing and not wired.plugin_enabled():
        yield problem("hooks", f"missing: {', '.join(missing)}" if counts else "belay is not installed", INSTALL)


def slash_commands(routes: Routes) -> Iterator[Finding]:
    if routes.plugin_root or not routes.settings_hooks:
        return
    folder = paths.claude_dir() / "commands"
    wanted = entries.wanted_commands()
    found = {name: files.read(folder / name, "file") for name in wanted}
    if missing := [f"/{name.removesuffix('.md')}" for name in wanted if found[name] is None]:
        yield problem("commands", f"missing: {', '.join(missing)}", INSTALL)
    if differing := [name for name in wanted if found[name] not in (None, wanted[name])]:
        fix = f"Delete them from {short(folder)} unless you want your edits, then run `belay install`."
        yield warning("commands", f"not as this belay ships them: {', '.join(differing)}", fix)
    if found == wanted:
        yield ok("commands", f"all {len(wanted)} slash commands are in {short(folder)}")


def status_line(routes: Routes) -> Iterator[Finding]:
    line = routes.wiring.setting("statusLine")
    ours = entries.our_status_line({"statusLine": line})
    if ours and not os.access(ours.launcher, os.X_OK):
        yield problem("status line", f"stale path: {short(ours.launcher)}", "Run `belay install` or /belay-setup.")
    elif ours:
        yield ok("status line", "belay's, in front of your own" if ours.then else "belay's")
    elif "tokenroom.mjs" in str(field(line, "command")):
        yield ok("status line", "tokenroom's")
    else:
        fix = "Run `belay install --statusline` or /belay-setup --statusline."
        yield info("status line", "not belay's, so the budget and the cost are unknown", fix)
