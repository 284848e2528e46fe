"""Frameworks and migration tools, which reach a database through the project's own settings."""

import re

from belay.gate import databases
from belay.gate.rules.rule import Rule
from belay.shell.command import Command

_TOOLS = """rails rake mix artisan ace console manage.py django-admin django flask alembic aerich prisma sequelize
    typeorm knex mikro-orm drizzle-kit flyway liquibase dbmate diesel sqlx sea-orm-cli goose migrate atlas phinx wp
    drush dotnet dotnet-ef supabase dbt node-pg-migrate db-migrate migrate-mongo kysely payload graphile-migrate"""
# Each is matched against a tool's words, with spaces for the colons and dots that join them.
_WIPES = r"""(?x) ^(?: flush | reset_db | drop | drop-all | dropAll | reset | fresh )\b | ^migrate\ \w+\ zero
    | \b(?: db | database | schema | sql | ecto | migrate | migration )
      \ (?: drop | reset | fresh | refresh | wipe | purge | clean | truncate_all | undo\ all | seed\ replant )\b
    | \bdb\ schema\ load | \bdowngrade\ base"""
_CALLED_TASK = r"""(?:Artisan::call\(|call_command\(|Rake::Task\[)["']([\w:]+)"""
_MIGRATES = r"\b(?:migrate|migration|upgrade|downgrade|rollback|up|down|push|seed|update|execute)\b"
# A bare `migrate` may be of code or settings, as in `nx migrate`.
_PLAINLY_MIGRATES = r"^(?:db|database|schema|migrations?|flyway|liquibase) (?:migrate|push|up)|^migrate (?:up|deploy)"
_ONLY_LOOKS = r"\b(?:status|show|list|diff|generate|create|make|new|check|info|validate)\b"


def _task(command: Command) -> str:
    """Return the tool's words, or the task that code given to its console calls by name."""
    called = re.search(_CALLED_TASK, " ".join([*command.args, command.stdin]))
    words = [called[1]] if called else command.subcommand
    return re.sub(r"[:.]", " ", " ".join(word[:100] for word in words))


def _stages(command: Command) -> set[str]:
    given = [arg.partition("=")[2] for arg in command.args if arg.startswith("RAILS_ENV=")]
    flags = command.split("--env --target").values("--env --target")
    return {*given, *flags, *databases.stages(command.scope)}


def _wipes(command: Command) -> bool:
    task = _task(command)
    wipes = (
        re.search(_WIPES, task)
        or re.search(databases.EMPTIES, " ".join([*command.args, command.stdin]))
        or (command.program, task) == ("flyway", "clean")
        or (task.endswith("rollback") and command.has("--all"))
        or (task.endswith("push") and command.has("--force-reset --accept-data-loss"))
    )
    if not wipes:
        return False
    addresses = _addresses(command)
    if any(map(databases.is_hosted, addresses)):
        return True
    return not _is_testing(command) and not (addresses and all(map(databases.is_throwaway, addresses)))


def _addresses(command: Command) -> list[str]:
    given = [word for word in command.args if "://" in word]
    if given or command.program in ("supabase", "dbt"):  # these two have settings of their own
        return given
    return databases.configured_addresses(command.scope, testing=_is_testing(command))


def _is_testing(command: Command) -> bool:
    if command.program == "artisan" and not command.scope.nearest(".env.testing"):
        return False  # Laravel then falls back on `.env`, and so on the real database
    return not _stages(command).isdisjoint(("test", "testing"))


def _migrates_live(command: Command) -> bool:
    task = _task(command)
    changes = re.search(_MIGRATES, task) or (command.program == "dbt" and task in ("run", "build"))
    if not changes or re.search(_ONLY_LOOKS, task):
        return False
    remote = any(map(databases.is_hosted, _addresses(command)))
    return remote or not _stages(command).isdisjoint(("production", "prod"))


def migrates_by_words(command: Command) -> bool:
    """For any other tool: it is told to migrate, and the project's database is not local."""
    if not re.search("migrate|push|up", " ".join(command.args[:8])) or command.program in _TOOLS.split():
        return False
    return bool(re.search(_PLAINLY_MIGRATES, _task(command))) and _migrates_live(command)


RULES = [
    Rule(
        _TOOLS,
        "",
        "wipes a database",
        unless="--pretend --sql --plan",
        when=_wipes,
        asks=[
            "bin/rails db:drop db:create",
            "mix ecto.reset",
            "python manage.py flush",
            "prisma db push --force-reset",
        ],
        passes=["bin/rails db:migrate", "RAILS_ENV=test bin/rails db:reset", "alembic downgrade -1", "dotnet clean"],
    ),
    Rule(
        _TOOLS,
        "",
        "migrates a database that is not local",
        unless="--pretend --sql --plan --check",
        when=_migrates_live,
        asks=[
            "DATABASE_URL=postgres://db.example.com/a prisma migrate deploy",
            "RAILS_ENV=production rails db:migrate",
        ],
        passes=["DATABASE_URL=postgres://db/a prisma migrate deploy", "RAILS_ENV=production rails db:migrate:status"],
    ),
]
