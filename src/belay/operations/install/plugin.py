"""Where this copy of belay is, and a path to it that outlives a plugin update."""

import os
from contextlib import suppress
from pathlib import Path

from belay.base import paths


def root() -> Path:
    """Return the folder that holds bin/, hooks/ and commands/."""
    package = Path(__file__).resolve().parents[2]
    in_wheel = package / "plugin"
    if (in_wheel / "hooks").is_dir():
        return in_wheel
    return package.parent.parent


def is_wheel() -> bool:
    return not (root() / "src").is_dir()


def is_plugin() -> bool:
    """Tell whether Claude Code runs this copy as a plugin, or keeps it in the cache that an update replaces."""
    running = Path(os.environ.get("CLAUDE_PLUGIN_ROOT") or "/")
    cache = (paths.claude_dir() / "plugins/cache").resolve()
    return running.resolve() == root() or root().is_relative_to(cache)


def stable_link() -> Path:
    """Return the link that /belay-setup points at the plugin's copy."""
    return paths.belay_dir() / "plugin"


def launcher() -> Path:
    """Return the `belay` to write into the user's files."""
    if is_plugin() or stable_link().resolve() == root():
        return stable_link() / "bin/belay"
    return root() / "bin/belay"


def make_runnable() -> None:
    """Give the scripts their run bits, which a wheel lacks if the checkout that it was built from did."""
    for script in (root() / "bin/belay", root() / "hooks/entry"):
        if not os.access(script, os.X_OK):
            with suppress(OSError):  # the doctor will report it
                script.chmod(0o755)


def follow_update() -> None:
    """Point the stable link, if there is one, at the running copy of the plugin. This never raises."""
    link = stable_link()
    try:
        if link.readlink() != root() and is_plugin():
            draft = link.with_name(f".plugin.{os.getpid()}")
            draft.symlink_to(root())
            draft.replace(link)
    except OSError:
        return  # there is no link, or the doctor will report it
