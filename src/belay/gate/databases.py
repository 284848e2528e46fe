"""Which database a project's tools would reach, and whether it is one that is there to be wiped."""

import re

from belay.gate.hosts import host_of, is_local
from belay.gate.settings import settings_of
from belay.shell.scope import Scope
from belay.shell.unknown import known

DATABASE_URL = r"""\b(?:jdbc:)?(?:postgres(?:ql)?|mysql|mariadb|mongodb|libsql|sqlserver)[\w+]*://[^\s'"`]+"""
# How the common database libraries say "every row" or "every table".
EMPTIES = r"""(?x) \.(?: delete(?:Many|_many) \( (?:\{\})? \) | (?:delete|destroy)_all \b | drop_all \(
    | drop_?[dD]atabase \( | flush(?:all|db|All|Db) \(
    | (?:all\(\)|query\(\w+\)) \.delete\( | sync\(\{\ ?force:\ ?true ) | ::truncate\("""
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
    settings = settings_of(scope, testing=testing)
    usual = [settings[name] for name in names if settings.get(name)]
    return usual or [value for value in settings.values() if re.match(DATABASE_URL, value)]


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
