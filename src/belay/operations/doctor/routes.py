"""How Claude Code reaches belay: through the plugin, through entries in its settings, or not at all."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from belay.base import jsonish, paths
from belay.base.jsonish import Json
from belay.base.text import plural
from belay.operations.doctor.finding import Finding, info, ok, problem, warning
from belay.operations.install import entries, files, plan, plugin, wiring
from belay.operations.install.document import Refusal
from belay.operations.install.entries import Hook, field
from belay.operations.install.summary import short

INSTALL = "Run `belay install`."
INSTALL_AGAIN = "Run `belay install` again, as after every update, and start a new session."


class Routes(NamedTuple):
    """What a session in one folder would load. *plugin_root* is None unless the plugin is enabled and there."""

    settings: wiring.Settings
    servers: Json
    plugin_root: Path | None
    settings_hooks: list[Hook]

    def plugin_hooks(self) -> list[Hook]:
        return entries.wanted_hooks(self.plugin_root) if self.plugin_root else []

    def server(self) -> Json | None:
        registered: Json | None = self.servers.get(entries.NAME)
        if entries.is_our_server(registered):
            return registered
        return entries.wanted_server(self.plugin_root) if self.plugin_root else None


def find(cwd: Path) -> Routes:
    settings = wiring.read_settings(cwd)
    root = _plugin_root() if settings.plugin_enabled() else None
    return Routes(settings, wiring.read_servers(cwd), root, settings.our_hooks())


def _plugin_root() -> Path | None:
    """Find the copy that Claude Code runs: a marketplace that is a local folder in place, any other from its cache."""
    if plugin.is_plugin():
        return plugin.root()
    folder = paths.claude_dir() / "plugins"
    marketplaces = jsonish.read(folder / "known_marketplaces.json")
    installed = field(jsonish.read(folder / "installed_plugins.json"), "plugins")
    places = []
    for name, copies in jsonish.table(installed).items():
        plugin_name, _, marketplace = name.partition("@")
        if plugin_name == entries.NAME:
            places.append(field(marketplaces, marketplace, "source", "path"))
            places += [field(copy, "installPath") for copy in jsonish.items(copies)]
    for place in places:
        if place and os.path.exists(f"{place}/hooks/entry"):
            return Path(place)
    return None


def claude_files(routes: Routes) -> Iterator[Finding]:
    for path in [*routes.settings.files, paths.claude_json()]:
        try:
            plan.read_document(path)
        except Refusal as refusal:
            yield problem("settings", refusal.problem, f"{refusal.fix}.")


def hooks(routes: Routes) -> Iterator[Finding]:
    faults = [*_hooks_that_cannot_run(routes), *_doubled_hooks(routes), *_missing_hooks(routes)]
    yield from faults
    if not any(fault.level == "problem" for fault in faults):
        source = f"the plugin in {short(routes.plugin_root)}" if routes.plugin_root else "settings"
        yield ok("hooks", f"all {len(entries.wanted_hooks())} are in place, from {source}")


def _hooks_that_cannot_run(routes: Routes) -> Iterator[Finding]:
    settings = routes.settings
    if settings.value("disableAllHooks") is True:
        where = [path for path, content in settings.files.items() if field(content, "disableAllHooks")]
        fix = f"Remove it from {short(where[-1])}."
        yield problem("hooks", "disableAllHooks is on, so nothing is held or gated", fix)
    if settings.plugin_enabled() and routes.plugin_root is None:
        yield problem("hooks", "the plugin is enabled, but its files are gone", "Type /plugin install belay@belay.")
    for script in sorted({hook.script for hook in routes.settings_hooks}):
        if not os.access(script, os.X_OK):
            yield problem("hooks", f"stale path: {short(script)} is gone or cannot be run", INSTALL)


def _doubled_hooks(routes: Routes) -> Iterator[Finding]:
    if any(map(entries.node_hooks, routes.settings.files.values())):
        yield problem("hooks", "the Node belay's hooks are installed, and answer as well", INSTALL)
    counts = Counter(hook.role for hook in routes.settings_hooks)
    doubled = [hook for hook in routes.settings_hooks if counts[hook.role] > 1]
    if routes.plugin_root and routes.settings_hooks:
        message = "doubled: belay is installed both as a plugin and in settings, and only one of them answers"
        yield warning("hooks", message, "Run `belay uninstall`, then /belay-setup, to keep just the plugin.")
    elif doubled:
        fix = "Run `belay install`, and remove any copies from the project's .claude folder."
        yield problem("hooks", f"doubled: {_events(doubled)}", fix)


def _missing_hooks(routes: Routes) -> Iterator[Finding]:
    if routes.settings.plugin_enabled():
        return
    if not routes.settings_hooks:
        yield problem("hooks", "belay is not installed", INSTALL)
        return
    installed = {hook.role: hook for hook in routes.settings_hooks}
    wanted = entries.wanted_hooks(routes.settings_hooks[0].root)
    missing = [hook for hook in wanted if hook.role not in installed]
    present = [hook for hook in wanted if hook.role in installed]
    outdated = [hook for hook in present if not hook.entry.items() <= installed[hook.role].entry.items()]
    if missing:
        yield problem("hooks", f"missing: {_events(missing)}", INSTALL_AGAIN)
    elif outdated:
        yield warning("hooks", f"not as this belay ships them: {_events(outdated)}", INSTALL_AGAIN)


def _events(hooks: list[Hook]) -> str:
    return ", ".join(dict.fromkeys(hook.event for hook in hooks))


def prompts(routes: Routes) -> Iterator[Finding]:
    """Examine the slash commands and subagents that the installer copies."""
    if routes.plugin_root or not routes.settings_hooks:
        return
    for name in entries.PROMPT_FOLDERS:
        yield from _prompts_in(paths.claude_dir() / name)


def _prompts_in(folder: Path) -> Iterator[Finding]:
    topic = folder.name
    wanted = entries.wanted_prompts(folder.name)
    found = {name: files.read(folder / name, "file") for name in wanted}
    missing = [name.removesuffix(".md") for name in wanted if found[name] is None]
    differing = [name for name in wanted if found[name] not in (None, wanted[name])]
    if missing:
        slash = "/" if topic == "commands" else ""
        yield problem(topic, f"missing: {', '.join(slash + name for name in missing)}", INSTALL_AGAIN)
    if differing:
        fix = f"Run `belay install`. It keeps the files that you have edited, so delete those from {short(folder)}."
        yield warning(topic, f"not as this belay ships them: {', '.join(differing)}", fix)
    if wanted and found == wanted:
        yield ok(topic, f"{plural(len(wanted), entries.PROMPT_FOLDERS[topic])} in {short(folder)}")


def status_line(routes: Routes) -> Iterator[Finding]:
    line = routes.settings.value("statusLine")
    ours = entries.our_status_line({"statusLine": line})
    if ours and not os.access(ours.launcher, os.X_OK):
        yield problem("status line", f"stale path: {short(ours.launcher)}", "Run `belay install` or /belay-setup.")
    elif ours:
        yield ok("status line", "belay's, in front of your own" if ours.then else "belay's")
    elif entries.is_tokenrooms(field(line, "command")):
        message = "tokenroom's alone, which can lose a session's cost, and so miss --max-cost"
        yield warning("status line", message, "Run `belay install` or /belay-setup.")
    else:
        fix = "Run `belay install --statusline` or /belay-setup --statusline."
        yield info("status line", "not belay's, so the budget and the cost are unknown", fix)
