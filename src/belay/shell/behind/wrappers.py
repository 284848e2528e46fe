"""Programs whose job is to run the rest of their arguments."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import NamedTuple

from belay.shell.command import Command
from belay.shell.scope import Machine
from belay.shell.steps import Run


class Wrapper(NamedTuple):
    """*example* has `{}` where a command goes, or `{quoted}` where it goes as one word. One test tries them all."""

    programs: str
    example: str
    verbs: str = ""
    valued: str = ""  # flags that take a value
    skip: int = 0  # operands before the command, such as a host or a duration
    code: str = ""  # flags whose value is shell code
    chdir: str = ""  # flags whose value is the folder to run in
    env_file: str = ""  # flags whose value is a file of settings for the command
    unless: str = ""  # flags with which nothing is run
    joins: bool = False  # the words are joined and given to a shell
    machine: Machine | None = None


ENV_FILE = "DOTENV_CONFIG_PATH"  # the variable in which a command is told its file of settings
_ALL = 20  # skip every operand: the command comes after `--` or in a flag
_UV = """--with --with-editable --with-requirements --from -p --python --project --package --extra --group --env-file
    --index --index-url --only-group --spec -w"""
SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"

WRAPPERS = [
    Wrapper("sudo doas", "sudo -u me {}", valued="-u --user -g --group -p -h -C -T -U", chdir="-D", unless="-l -v"),
    Wrapper("su runuser", "su me -c {quoted}", valued="-s -u", skip=2, code="-c --command"),
    Wrapper("env", "env -u A B=c {}", valued="-u --unset", code="-S --split-string", chdir="-C --chdir"),
    Wrapper("command builtin exec", "command {}", valued="-a", unless="-v -V"),
    Wrapper("microk8s k3s", "microk8s {}"),
    Wrapper(
        "nohup setsid unbuffer chronic caffeinate busybox coproc noglob fakeroot torsocks winpty pkexec xcrun",
        "nohup {}",
    ),
    Wrapper("cross-env shx corepack proxychains proxychains4", "cross-env A=b {}", valued="-f"),
    Wrapper("dotenv env-cmd", "dotenv -e .env.ci {}", valued="-v", env_file="-e -f"),
    Wrapper("dotenvx", "dotenvx run -f .env.ci -- {}", "run", "--env", env_file="-f --env-file"),
    Wrapper("time", "time -p {}", valued="-f --format -o --output"),
    Wrapper("nice ionice stdbuf xvfb-run sshpass", "nice -n 5 {}", valued="-n -c -i -o -e -s -p -f --adjustment"),
    Wrapper("strace ltrace retry", "strace -f -o log {}", valued="-o -e -p -s -t -d"),
    Wrapper("timeout gtimeout", "timeout -k 5 60 {}", valued="-k --kill-after -s --signal", skip=1),
    Wrapper("flock taskset chrt faketime chroot gosu su-exec", "flock /tmp/lock {}", valued="-w --timeout -E", skip=1),
    Wrapper("flock script nix-shell", "script -qc {quoted} log", skip=_ALL, code="-c --command --run"),
    Wrapper("hyperfine", "hyperfine -w 3 {quoted}", valued="-w --warmup -r --runs -p --prepare", joins=True),
    Wrapper("watch", "watch -n 5 {quoted}", valued="-n --interval", joins=True),
    Wrapper("tmux", "tmux new -d -s a {quoted}", "new|new-session|new-window|send-keys", "-s -n -t -c", joins=True),
    Wrapper("screen", "screen -dmS a {}", valued="-S"),
    Wrapper("npx bunx pnpx", "npx -y {}", valued="-p --package -w --workspace", code="-c --call"),
    Wrapper("npm pnpm yarn bun", "pnpm exec {}", "exec|x|dlx", "-p --package -w --workspace", code="-c --call"),
    Wrapper("uvx", "uvx --from a {}", valued=_UV),
    Wrapper("uv", "uv run --with a {}", "run, tool run", _UV, chdir="--directory"),
    Wrapper("poetry pipenv pdm hatch rye pipx pixi devbox", "poetry run {}", "run", "--spec -e --python"),
    Wrapper("conda mamba micromamba", "conda run -n a {}", "run", "-n --name -p --prefix", chdir="--cwd"),
    Wrapper("bundle rbenv pyenv asdf fnm opam composer lerna", "bundle exec {}", "exec", "--using --scope"),
    Wrapper("op doppler infisical railway volta", "op run -- {}", "run", "--env-file -p -c --env --node"),
    Wrapper("aws-vault direnv chamber nvm", "aws-vault exec prod -- {}", "exec", skip=1),
    Wrapper("sops", "sops exec-env a.yaml {quoted}", "exec-env", skip=1, joins=True),
    Wrapper("dotnet", "dotnet tool run {}", "tool run"),
    Wrapper("mise", "mise exec node@22 -- {}", "exec|x", skip=_ALL),
    Wrapper("git", "git submodule foreach {quoted}", "submodule foreach", joins=True),
    Wrapper("git", "git rebase main -x {quoted}", "rebase", skip=_ALL, code="-x --exec"),
    Wrapper("git", "git bisect run {}", "bisect run"),
    Wrapper(
        "ssh", "ssh -p 22 web {quoted}", valued=SSH_VALUED, skip=1, joins=True, unless="-N -G -V", machine="remote"
    ),
    Wrapper("mosh autossh", "mosh web -- {}", valued=f"{SSH_VALUED} -M", skip=1, joins=True, machine="remote"),
    Wrapper(
        "pssh parallel-ssh pdsh clush",
        "pssh -h hosts {quoted}",
        valued="-h -H -l -w -g -t",
        joins=True,
        machine="remote",
    ),
    Wrapper("tailscale tsh", "tsh ssh web {quoted}", "ssh", "-l -p", skip=1, joins=True, machine="remote"),
    Wrapper("kubectl oc", "kubectl exec -it web -- {}", "exec", skip=_ALL, machine="remote"),
    Wrapper("heroku", "heroku run -a web {}", "run", "-a --app -r", joins=True, machine="remote"),
    Wrapper(
        "fly flyctl gcloud",
        "fly ssh console -C {quoted}",
        "ssh console, compute ssh",
        skip=_ALL,
        code="-C --command",
        machine="remote",
    ),
]
_PROGRAMS = {program for wrapper in WRAPPERS for program in wrapper.programs.split()}


def is_wrapper(program: str) -> bool:
    return program in _PROGRAMS


def only_wraps(program: str) -> bool:
    """Tell whether *program* has no subcommands of its own, as `sudo` has none and `op` has many."""
    return any(program in wrapper.programs.split() and not wrapper.verbs for wrapper in WRAPPERS)


def runs(command: Command) -> Iterator[Run]:
    program = command.program
    if program not in _PROGRAMS:
        if program == "go":
            yield from _go(command)
        elif program == "nix":
            yield from _nix(command)
        return
    for wrapper in WRAPPERS:
        if program in wrapper.programs.split():
            args = command.after(wrapper.verbs) if wrapper.verbs else command.args
            if args is not None:
                yield from _unwrap(wrapper, command, args)


def _go(command: Command) -> Iterator[Run]:
    """`go run example.com/tool/v2@latest` fetches a program by its module's path."""
    module, *args = command.after("run") or [""]
    if "@" in module:
        yield Run([re.sub(r"(?:/v\d+)?@.*", "", module), *args])


def _nix(command: Command) -> Iterator[Run]:
    words = list(dropwhile(lambda word: word not in ("--", "-c", "--command"), command.args))[1:]
    if words:
        yield Run([command.args[1].rpartition("#")[2], *words] if command.args[0] == "run" else words)


def _unwrap(wrapper: Wrapper, command: Command, args: list[str]) -> Iterator[Run]:
    valued = f"{wrapper.valued} {wrapper.code} {wrapper.chdir} {wrapper.env_file}"
    options = command._replace(argv=["", *args]).split(valued, stop=True)
    for _ in range(wrapper.skip):  # flags may follow a host, but after `--` only the command does
        if not options.operands or "--" in args[: -len(options.operands)]:
            break
        more = command._replace(argv=options.operands).split(valued, stop=True)
        options = more._replace(flags=options.flags + more.flags)
    if options.has(wrapper.unless):
        return
    words = options.operands
    settings = list(takewhile(lambda word: re.match(r"\w+=", word), words))
    env = dict(setting.split("=", 1) for setting in settings)
    if options.has(wrapper.env_file):
        env[ENV_FILE] = options.value(wrapper.env_file)
    run = Run(
        words[len(settings) :],
        cwd=options.value(wrapper.chdir),
        env=env,
        machine=wrapper.machine,
        sourced=command.program in ("command", "builtin"),
    )
    via = " ".join(command.argv[: len(command.argv) - len(words)])
    if options.has(wrapper.code):
        yield run._replace(code=" ".join([options.value(wrapper.code), *words]), via=command.program)
    elif wrapper.joins and words:
        yield run._replace(code=" ".join(words), via=via, env={})
    elif not words and command.stdin and (wrapper.joins or command.program in ("sudo", "su")):  # a shell reads it
        yield run._replace(code=command.stdin, via=via, stdin="")
    elif run.code:
        yield run
