"""The settings that a project's programs load from its `.env` files. They are for deciding, and never for showing."""

import os
import re

from belay.shell.behind.wrappers import ENV_FILE
from belay.shell.limits import LimitError
from belay.shell.scope import Scope


def settings_of(scope: Scope, *, testing: bool = False) -> dict[str, str]:
    """Later files win. The search for each stops at the project's root."""
    files = [".env", "prisma/.env", ".env.local"]
    if testing:
        files += [".env.test", ".env.testing"]
    if chosen := scope.get(ENV_FILE):
        files.append(chosen)
    settings: dict[str, str] = {}
    for path in map(scope.nearest, files):
        if path.startswith(scope.site.root + os.sep) or os.path.dirname(path) == scope.cwd:
            try:
                text = scope.read(path) or ""
            except LimitError:
                continue
            settings.update(re.findall(r"""(?m)^[ \t]*+(?:export )?(\w++) *= *["']?([^\s"'#]*)""", text))
    return settings
