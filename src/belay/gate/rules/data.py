"""Databases and volumes."""

import re
from collections.abc import Callable

from belay.gate.databases import is_throwaway
from belay.gate.rules.rule import Rule, is_remote, mentions
from belay.gate.sql import bulk_losses, is_destructive
from belay.shell.command import Command
from belay.shell.unknown import UNKNOWN

_HOST = "-h --host --hostname -S --server"
_STATEMENT = "-c --command -e --execute -q --query -Q --eval"
_VALUED = f"""{_HOST} {_STATEMENT} -f --file -i -U --username -u --user -d --dbname -D --database -P --port -v --set
    -o --url --uri"""
_SQL_CLIENTS = """psql pgcli mysql mariadb mycli sqlcmd clickhouse-client clickhouse cockroach usql cqlsh mysqlsh trino
    sqlplus"""
_LOCAL_LOSS = "drops, empties or rewrites data on a local database server"
_HOST_VARIABLES = {"psql pgcli dropdb dropuser pg_restore": "PGHOST", "mysql mariadb mycli mysqladmin": "MYSQL_HOST"}


def _is_remote(command: Command) -> bool:
    options = command.split(_VALUED)
    databases = options.values("-d --dbname --url --uri") + options.operands[:1]
    hosts = [host for host in options.values(_HOST) if not host.endswith(".sock")]
    hosts += [
        url for url in (*databases, *options.values("-u"), *options.operands[1:2]) if re.match(r"[\w+:]+://", url)
    ]
    hosts += [host for database in databases for host in re.findall(r"\b(?:host|service)=(\S+)", database)]
    hosts += [name for name in databases if command.program.startswith("mongo") and re.match(r"[\w.:-]+/", name)]
    hosts += options.operands[:1] if command.program == "cqlsh" else []
    hosts += [login.partition("@")[2].lstrip("/") for login in databases if command.program == "sqlplus"]
    hosts = hosts or [
        command.scope.get(name) for programs, name in _HOST_VARIABLES.items() if command.program in programs.split()
    ]
    if (
        not any(hosts)
        and UNKNOWN in databases
        and re.search(r"(?i)\$\{?\w{0,40}(?:url|uri|dsn|conn|prod)", command.source)
    ):
        return True  # as in `psql "$DATABASE_URL"`
    if command.scope.machine == "container":
        hosts = [host for host in hosts if "." in host]
    return any(is_remote(command, host) for host in hosts or [""])


def _statements(command: Command) -> str:
    options = command.split(_VALUED)
    files = [command.contents(name) or "" for name in options.values("-f --file -i")]
    return ";".join([*options.values(_STATEMENT), *options.operands, *files, command.stdin])


def _destroys_remotely(command: Command) -> bool:
    return _is_remote(command) and is_destructive(_statements(command))


def _is_for_tests(command: Command) -> bool:
    """Tell whether the database that a client connects to is plainly a test database."""
    options = command.split(_VALUED)
    names = [*options.values("-d --dbname -D --database --url --uri"), *options.operands[:1]]
    names += [command.scope.get("PGDATABASE"), *re.findall(r"\$\{?(\w+)", command.source[:2000])]
    names.append(command.scope.container)
    return any(is_throwaway(name) for name in names if " " not in name)


def _destroys_locally(command: Command) -> bool:
    if _is_remote(command) or _is_for_tests(command):
        return False
    for statement in bulk_losses(_statements(command)):
        target = re.search(r"(?i)\b(?:table|database|schema|from|update|truncate)\s+(?:if exists\s+)?(\S+)", statement)
        if not target or not is_throwaway(target[1]):
            return True
    return False


def _drops_local_database(command: Command) -> bool:
    drops = "drop" in command.program or mentions("--clean -c --drop drop")(command)
    return drops and not _is_remote(command) and not _is_for_tests(command) and not is_throwaway(command.argv[-1])


def _matches_locally(pattern: str) -> Callable[[Command], bool]:
    def matches(command: Command) -> bool:
        return not _is_remote(command) and not _is_for_tests(command) and bool(re.search(pattern, _statements(command)))

    return matches


def _matches_remotely(pattern: str) -> Callable[[Command], bool]:
    return lambda command: _is_remote(command) and bool(re.search(pattern, _statements(command)))


RULES = [
    Rule(
        _SQL_CLIENTS,
        "",
        "runs destructive SQL on a database that is not local",
        when=_destroys_remotely,
        asks=['psql "$DATABASE_URL" -c "delete from a"', "echo 'drop table a' | PGHOST=db.example.com psql"],
        passes=["psql app_test -c 'drop table a'", "mysql -h db.example.com -e \"select 'drop table a'\""],
    ),
    Rule(
        "bq snowsql snow turso heroku",
        "",
        "runs destructive SQL on a hosted database",
        when=lambda command: is_destructive(_statements(command)),
        asks=["bq query 'DROP TABLE sales.orders'"],
        passes=["bq query 'SELECT 1'"],
    ),
    Rule(
        "dropdb dropuser",
        "",
        "drops a database or role that is not local",
        when=_is_remote,
        asks=["dropdb -h db.example.com app"],
        passes=["dropdb app_test"],
    ),
    Rule(
        "pg_restore mongorestore mongoimport mysqladmin",
        "",
        "replaces or drops a database that is not local",
        when=lambda command: _is_remote(command) and mentions("--clean -c --drop drop")(command),
        asks=["pg_restore --clean -h db.example.com -d app a.dump"],
        passes=["pg_restore --clean -d app_test a.dump", "mysqladmin -h db.example.com ping"],
    ),
    Rule(
        "mongosh mongo",
        "",
        "deletes from a database that is not local",
        when=_matches_remotely(r"\.(?:drop\w*|delete(?:Many|One)|remove|updateMany)\("),
        asks=["mongosh mongodb+srv://db.example.com/app --eval 'db.users.drop()'"],
        passes=["mongosh --eval 'db.users.find()'"],
    ),
    Rule(
        "cypher-shell",
        "",
        "deletes from a database that is not local",
        when=_matches_remotely(r"(?i)\b(?:delete|drop)\s"),
        asks=["cypher-shell -a neo4j://db.example.com 'MATCH (n) DETACH DELETE n'"],
        passes=["cypher-shell 'MATCH (n) DETACH DELETE n'"],
    ),
    Rule(
        "redis-cli valkey-cli",
        "",
        "deletes from a database that is not local",
        when=_matches_remotely(r"(?im)(?:^|;)(?:flushall|flushdb|del|unlink|shutdown)(?![^;\s])"),
        asks=["redis-cli -h cache.example.com FLUSHALL"],
        passes=["redis-cli del a", "redis-cli -h cache.example.com get a"],
    ),
    Rule(
        _SQL_CLIENTS,
        "",
        _LOCAL_LOSS,
        when=_destroys_locally,
        asks=["psql shop -c 'drop table orders'", "docker exec db mysql -e 'update orders set paid = 0'"],
        passes=["psql -c 'drop database shop_test'", "psql shop -c 'delete from orders where id = 7; drop index a'"],
    ),
    Rule(
        "dropdb dropuser pg_dropcluster pg_restore mongorestore mongoimport mysqladmin",
        "",
        _LOCAL_LOSS,
        when=_drops_local_database,
        asks=["dropdb shop", "pg_restore --clean -d shop a.dump"],
        passes=["dropdb --if-exists shop_test", "mysqladmin drop shop_test"],
    ),
    Rule(
        "mongosh mongo redis-cli valkey-cli",
        "",
        _LOCAL_LOSS,
        when=_matches_locally(r"(?im)\.(?:drop|dropDatabase|deleteMany|updateMany)\(|(?:^|;)flush(?:all|db)\b"),
        asks=["mongosh shop --eval 'db.dropDatabase()'", "redis-cli flushall"],
        passes=["mongosh shop_test --eval 'db.dropDatabase()'"],
    ),
    Rule(
        "docker podman nerdctl",
        "volume rm|remove|prune, system reset",
        "deletes volumes and the data in them",
        asks=["docker volume rm pgdata"],
        passes=["docker volume ls"],
    ),
    Rule(
        "docker podman nerdctl docker-compose podman-compose",
        "down|rm, compose down|rm, container rm, system prune",
        "deletes volumes and the data in them",
        needs="-v --volumes",
        asks=["docker compose down -v", "docker system prune -af --volumes"],
        passes=["docker compose down", "docker system prune -f"],
    ),
    Rule(
        "supabase",
        "stop",
        "deletes volumes and the data in them",
        needs="--no-backup",
        asks=["supabase stop --no-backup"],
        passes=["supabase stop"],
    ),
]
