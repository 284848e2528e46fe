"""What a program does through a library: a database driver, a release tool, a web server or belay itself."""

import os
import re
from collections.abc import Iterator

from belay.gate import databases
from belay.gate.programs.snippet import LITERAL, masked
from belay.shell.scope import Scope

_SERVER_DRIVERS = ("'pg'", '"pg"', "postgres", "psycopg", "asyncpg", "mysql", "mongo", "neon", "redis")
_DRIVERS = (*_SERVER_DRIVERS, "prisma", "sqlalchemy", "knex", "sequelize", "typeorm", "drizzle", "django", "alembic")
_LOADS_SERVER_DRIVER = rf"\b(?:import|from|require)[ (]\S{{0,20}}?(?:{'|'.join(_SERVER_DRIVERS)})"
_RUNS_SQL = (".query(", ".execute(")  # on a connection that another module has made
_MIGRATES = r"\bawait migrate\(|\.migrate\.latest\(|\.(?:runMigrations|migrateToLatest)\(|\bcommand\.upgrade\("
_SQL_START = re.compile(r"""(?i)['"`]+\s*(?:drop|truncate|delete|update|alter)\s""")
_SERVES = r"\b(?:Flask|FastAPI|Hono|express|fastify|createServer|serve_forever|(?:Bun|Deno)\.serve|app\.listen)\("
_BELAY_PARTS = r"(?:main|doors|operations|engines|store)\b"
_MAX_STATEMENTS = 50


def release_calls(code: str, file: str) -> Iterator[list[str]]:
    """Yield a command for each imported `publish` or `deploy` that a release script calls."""
    if not re.search(r"(?i)publish|release|deploy", os.path.basename(file)):
        return
    for verb in set(re.findall(r"\bimport\b[^;\n]{0,200}?\b(publish|deploy)\b(?! as)", code)):
        if re.search(rf"(?<![\w.]){verb}\(", masked(code)):
            yield ["library", verb]


def database_calls(code: str, scope: Scope) -> Iterator[list[str]]:
    """Yield a command that runs the destructive statements in *code* on the database that it would reach."""
    if not any(sign in code for sign in (*_DRIVERS, *_RUNS_SQL)):
        return
    statements = [literal.strip("'\"`") for literal in re.findall(LITERAL, code) if _SQL_START.match(literal)]
    if re.search(_MIGRATES, code):
        yield ["migrate", "up"]
    if re.search(databases.EMPTIES, code):
        statements.append("DELETE FROM everything")
    if not statements:
        return
    addresses = re.findall(databases.DATABASE_URL, code)
    if not addresses and ("sqlite" not in code.lower() or any(driver in code for driver in _DRIVERS)):
        addresses = databases.configured_addresses(scope) or _by_keywords(code)
    if addresses and not addresses[0].startswith(("file:", "sqlite")):
        yield ["psql", databases.without_secrets(addresses[0]), "-c", "; ".join(statements[:_MAX_STATEMENTS])]


def _by_keywords(code: str) -> list[str]:
    """Return the address of the database server that *code* connects to with no URL, if it seems to have one."""
    if "sqlite" in code.lower() or not re.search(_LOADS_SERVER_DRIVER, code):
        return []
    given = dict(re.findall(r"""\b(host|dbname|database) ?[=:] ?["']?([\w.-]+)["' ]""", code))
    return [f"db://{given.get('host', 'localhost')}/{given.get('dbname') or given.get('database', '')}"]


def is_server(code: str) -> bool:
    """Tell whether *code* serves requests. Starting it then runs none of its handlers."""
    return re.search(_SERVES, code) is not None


def drives_belay(code: str) -> bool:
    """Tell whether *code* loads a part of belay that can change a loop."""
    if "belay" not in code:
        return False
    imports = rf"\b(?:from|import) belay\.{_BELAY_PARTS}|\bfrom belay import [\w, ]{{0,200}}?\b{_BELAY_PARTS}"
    return bool(re.search(imports, masked(code)) or re.search(r"""(?:run_module|import_module)\(["']belay\b""", code))
