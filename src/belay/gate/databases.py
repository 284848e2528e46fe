"""Which database a project's tools would reach, and whether it is one that is there to be wiped."""

import os
import re

from belay.gate.hosts import host_of, is_local
from belay.shell.limits import LimitError
from belay.shell.scope import Scope
from belay.shell.unknown import known

_URL_VARIABLES = """DATABASE_URL DIRECT_URL DB_URL DATABASE_URI POSTGRES_URL POSTGRES_PRISMA_URL MYSQL_URL MONGODB_URI
    MONGO_URL SQLALCHEMY_DATABASE_URI TURSO_DATABASE_URL SUPABASE_DB_URL"""
_HOST_VARIABLES = "DB_HOST DATABASE_HOST POSTGRES_HOST"
_STAGE_VARIABLES = "RAILS_ENV MIX_ENV APP_ENV NODE_ENV"
_THROWAWAY = r"(?i)(?<![a-z])(?:tests?(?:ing|db)?|tmp|temp|scratch|e2e|ci|spec)(?![a-z])"


def configured_addresses(scope: Scope, *, testing: bool = False) -> list[str]:
    """Return the database URLs and hosts that the environment names, or else the project's `.env` files.

    They may hold passwords, so they are for deciding and never for showing.
    """
    names = f"{_URL_VARIABLES} {_HOST_VARIABLES}".split()
    given = {name: value for name in names if (value := scope.get(name)) and known(value)}
    if given or scope.machine != "here":
        return list(given.values())
    settings = _dotenv(scope, testing=testing)
    return [settings[name] for name in names if settings.get(name)]


def is_hosted(address: str) -> bool:
    """A bare name such as `db` is a service beside the project."""
    return "." in host_of(address) and not is_local(address) and not address.startswith(("file:", "sqlite"))


def without_secrets(address: str) -> str:
    """Return a URL with only the host and the database's name of *address*."""
    name = re.sub(r"^[^/]*//[^/]*/?|\?.*", "", address) if "://" in address else ""
    return f"db://{host_of(address)}/{name if '@' not in name else ''}"


def is_throwaway(name: str) -> bool:
    """Tell whether a database's *name*, or its URL, plainly says that it is for tests."""
    return re.search(_THROWAWAY, name.partition("?")[0].rpartition("/")[2][:200]) is not None


def stages(scope: Scope) -> set[str]:
    return set(map(scope.get, _STAGE_VARIABLES.split()))


def _dotenv(scope: Scope, *, testing: bool) -> dict[str, str]:
    """Later files win. The search for each stops at the project's root."""
    files = [".env", "prisma/.env", ".env.local"]
    if testing:
        files += [".env.test", ".env.testing"]
    settings: dict[str, str] = {}
    for path in map(scope.nearest, files):
        if path.startswith(scope.site.root + os.sep) or os.path.dirname(path) == scope.cwd:
            try:
                text = scope.read(path) or ""
            except LimitError:
                continue
            settings.update(re.findall(r"""(?m)^[ \t]*+(?:export )?(\w++) *= *["']?([^\s"'#]*)""", text))
    return settings
