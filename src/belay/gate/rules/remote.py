"""Commands on another machine. Nothing there is in a checkpoint, so whatever is not known to read asks."""

import re

from belay.gate.hosts import host_of, is_local
from belay.gate.paths import in_temp
from belay.shell.command import Command, is_one_of
from belay.shell.unknown import UNKNOWN

# These only look, or else the other rules judge them by their paths, their requests or their statements.
_READERS = """cat tac less more head tail grep egrep fgrep zgrep zcat rg ag ls ll tree find stat file du df free uptime
    uname hostname whoami id groups who w last date env printenv echo printf pwd which whereis type command ps pgrep
    pidof pstree top htop lsof ss netstat ifconfig ping dig host nslookup traceroute mtr nc journalctl dmesg wc sort
    uniq cut tr awk sed jq yq column xargs diff cmp comm md5sum sha1sum sha256sum base64 xxd od strings readlink
    realpath basename dirname sleep seq expr bc nproc lscpu lsblk lsmod lspci lsusb findmnt vmstat iostat mpstat sar
    getent nvidia-smi lsb_release locale openssl exit return break continue wait export local nl rev fold paste zless
    sensors getenforce pg_isready pg_dump mysqldump curl wget tee > >> rm cp mv touch gzip gunzip python node sh bash
    psql mysql mariadb sqlite3 redis-cli mongosh clickhouse-client mktemp smartctl squeue sinfo sacct ldd tcpdump
    lvs vgs pvs blkid sestatus source . eval trap"""
_READING_VERBS = """status show* list* ls ps logs log inspect info get* describe* top stats version diff cat images
    is-* check* test configtest validate verify view search query history events port jlist certificates help explain
    rev-parse ls-files ls-remote blame grep fetch df du policy ping health* dump print* freeze"""
_READING_FLAGS = "--version -version -V --help -l --list -L -S -t -T --test --status --dry-run"
_CHANGING_VERBS = """add del delete set remove rm restart reload stop start up down enable disable install update
    upgrade flush run exec apply create prune pull push build kill"""
# With no verb that changes something, these print their state.
_REPORTERS = (
    "mount,sysctl,systemctl,swapon,route,hostnamectl,timedatectl,git branch,git remote,git tag,docker compose config"
)
_LOCAL_CONTEXT = r"default|desktop|colima|orbstack|rootless|rancher-desktop|lima|podman|local|minikube"
_WRITING_STATEMENT = r"(?i)\b(?:insert|create|alter|grant|revoke|set|flush\w*|del)\s"


def changes_remote_machine(command: Command) -> bool:
    """Tell whether *command*, which has nothing behind it to follow, may change the machine that it runs on."""
    program = command.program
    if program in ("psql", "mysql", "mariadb", "redis-cli"):
        return bool(re.search(_WRITING_STATEMENT, " ".join([*command.args, command.stdin])))
    if program in ("python", "node", "sh", "bash"):  # a script over there cannot be read
        return not command.has("-c -e -m --version -V -v") and bool(set(command.split().operands) - {"-"})
    if program in _READERS.split():
        return any(arg.startswith(("--vacuum", "--rotate", "--clear")) for arg in command.args)
    if program == "tar":
        return bool(re.match(r"-?[a-z]*x|--extract", "".join(command.args[:1])))
    if program == "mkdir":
        return not all(in_temp(command.scope.path(path)) for path in command.split("-m").operands)
    return program == UNKNOWN or not _only_reads(command)


def drives_remote_engine(command: Command) -> bool:
    """Tell whether *command* is a Docker client that is pointed at another machine."""
    if command.program not in ("docker", "docker-compose", "podman"):
        return False
    options = command.split("-H --host -c --context", stop=True)
    host = options.value("-H --host") or command.scope.get("DOCKER_HOST")
    context = options.value("-c --context") or command.scope.get("DOCKER_CONTEXT")
    is_hosted = host.startswith(("ssh://", "tcp://")) and not is_local(host) and host_of(host) != "docker"
    return is_hosted or bool(context and not re.match(_LOCAL_CONTEXT, context))


def _only_reads(command: Command) -> bool:
    words = command.split("-C -f --file -n -p -H --context").operands[:6]
    for word in words:
        if word in _CHANGING_VERBS.split():
            return False
        if is_one_of(word, _READING_VERBS.split()):
            return True
    spoken = " ".join([command.program, *words])
    if spoken in _REPORTERS.split(",") or command.program == "ip":
        return True
    return command.args == ["-v"] or (len(words) < 2 and not set(command.args).isdisjoint(_READING_FLAGS.split()))
