"""Judge a command by its verb, for tools that have too many subcommands to list, or no rule at all."""

import os
import re
from collections.abc import Callable
from itertools import takewhile

from belay.gate.databases import is_throwaway
from belay.gate.rules.rule import leaves_machine, reaches_out
from belay.gate.sql import bulk_losses
from belay.shell.behind.wrappers import only_wraps
from belay.shell.command import Command, is_one_of
from belay.tasks.runners import is_runner

_LISTS = "list ls describe show get status view info list-* get-* show-* describe-*"
# Verbs that only read, and groups of commands that concern this machine alone.
_HARMLESS = f"""{_LISTS} read access logs tail download pull what-if validate check lint test plan diff preview help
    whoami search inspect open init new generate gen config configure auth login account context profile kubeconfig
    components plugin plugins extension extensions completion telemetry emulator emulators local dev migration
    migrations"""
_SHIPS = "deploy redeploy undeploy publish unpublish push upload"
# These change a service wherever they stand.
_CHANGES = f"""{_SHIPS} up down destroy delete del remove rm purge terminate teardown rollback promote apply provision
    launch reset scale restart reboot submit put write post send setenv delete-* *-delete upload-* remove-*
    destroy-*"""
# These do so only after a noun: `supabase start` and `wrangler update` act on this machine.
_CHANGES_NOUN = """create add set unset update edit patch replace import restore start stop cancel enable disable call
    invoke trigger resize extend swap snapshot upgrade suspend resume pause undelete move migrate clone copy failover
    rebuild poweroff power-* shutdown drain revoke rotate rename release attach detach assign transfer clear empty drop
    bulk buy finalize create-* add-* set-* update-* attach-* detach-* cancel-* reset-* enable-* disable-* distribute
    action"""
# In a tool that has no rule, these reach other people or destroy something, wherever they stand.
_SENDS = f"{_SHIPS} send share post pub land submit tweet toot broadcast transfer withdraw tunnel"
_DESTROYS = """destroy terminate teardown purge wipe nuke erase obliterate expunge forget truncate drop *delete*
    decommission undefine deregister"""
_DESTROYS_IF_UNKNOWN = f"{_DESTROYS} rm del burn"  # a tool that has rules has them for its `rm`, if that matters
# These destroy only beside the name of a thing that is kept somewhere.
_REMOVES = "remove clear flush empty prune reset revoke unregister expire trim rollback unlink free"
# A tool has such a flag because what it is about to do cannot be taken back.
_INSISTS = r"--(?:doit|do-it|no-dry-run|dry-run=false|auto-?approve|yes-i-\S+|i-know\S+|accept-data-loss)"
_FORCES = "-f --force -y --yes --all --confirm --no-confirm --keep-last --keep-daily"
_DESTROYING_FLAG = r"--?(?:[a-z]+-and-)?(?:delete|del|erase|wipe|destroy|purge|drop)(?:-[a-z-]+)?(?:=true)?"
_ACTION_FLAGS = "--mode --action --operation --op"
_METHOD_FLAGS = "-X -m --method --request --request-method"
_RECIPIENT_FLAGS = "--to --recipient"
_STATEMENT_FLAGS = "-e -c -q -execute --execute --query --command --sql"
_ELSEWHERE = r"(?!file:)[a-z][a-z0-9]*://|[\w.@-]{2,}:(?:/|$)"
_MEDIA = r"(?i)\.(?:gif|jpe?g|png|mp[34]|flac|mkv|pdf|xml|torrent|zip|phar|db|sqlite3?)$"
_SENDING_FLAG = r"--(?:publish|push|deploy|upload(?:-file)?|put(?:-file)?|post|send(?:-\w+)?)(?:=true)?"
_ACTING_NAME = r"""(?x) (?:^|[-_]) (?: deploy | publish | upload(?:er)? | destroy | delete | purge | empty ) (?:[-_]|$)
    | (?: send | [-_]pub | wipe | -rm | (?:user|group)del ) $ | ^pastebin | ^transfer | coveralls | codecov"""
# What follows one of these is a name.
TAKES_NAME = "activate use add install uninstall require update upgrade why build serve start watch allow g"
_RESOURCES = """app application bucket cluster database dataset db deployment dns domain droplet environment function
    instance machine org pipeline project queue secret server service site stack topic vm volume workspace node index
    indices indexes collection table record snapshot backup archive repo user account key stream namespace
    object zone message branch release data all team member role token
    certificate credential device disk pool partition filesystem subvolume history password vault"""
# Things that a tool keeps for itself on this machine, and can make again.
_EXPENDABLE = (
    "cache caches cookies console errors tmp temp build artifacts toolchain venv env simulator simctl alias rule tag"
)
# After one of these words, no other is a verb that matters.
_OPENERS = frozenset(f"{_HARMLESS} {TAKES_NAME} {_EXPENDABLE}".split())
_VERB_AND_NOUN = r"(?:upload|delete|remove|purge|drop|destroy|erase|wipe|clear|forget|burn)_[a-z_]+$"
# What a package or version manager removes can be installed again.
_INSTALLED = "dependency dependencies dep deps package packages pkg plugin plugins module modules"
_INSTALLERS = "*pkg* *pm *mgr *env fvm nvm rvm gvm fnm *up mise asdf nix* flatpak snap scoop choco winget zypper port"
_UNREAD_RUNNERS = "task nox poe invoke inv mage"  # a task's name is all there is to go by
_SHIPPING_TASK = r"(?:release|ship|publish|deploy|upload)(?:$|:)"
_LOCAL_MACHINES = "multipass limactl lxc incus"  # what they push or transfer stays on this machine
_FOLDERS = ". src lib tests scripts bin"
# Programs whose first words are files or text, and those for which `push` or `deploy` stays on this machine.
_NOT_CLIENTS = """echo printf print log step msg warn error die say grep egrep fgrep rg ag ack fd find ls tree cat bat
    less head tail wc du stat file diff cmp sort mkdir xdg-open code zip realpath readlink dirname basename which type
    whereis man tldr id groups getent passwd useradd adduser usermod userdel groupadd chgrp getfacl su workon virtualenv
    createdb createuser kubens kubectx pgrep jq seq yes export declare pytest mypy pyright ruff black isort flake8
    pylint eslint prettier jest vitest mocha rspec phpunit bats shellcheck shfmt yamllint hadolint tflint ansible-lint
    kustomize kubeconform go brew apt apt-get dnf yum apk systemctl service journalctl pm2 tmux screen adb act yalc
    quilt stg arduino-cli hardhat truffle drizzle-kit kind k3d minikube awslocal cdklocal tflocal samlocal"""
_TEXT_PROGRAMS = """echo printf print log step msg info warn error die say fail ok success grep egrep fgrep rg ag ack fd
    find ls tree cat bat less head tail wc du stat file diff cmp sort mkdir zip which type whereis man tldr pgrep pidof
    tr jq seq yes export declare pytest tox nox xargs brew apt apt-get apt-cache dnf yum apk pacman dpkg rpm systemctl
    service journalctl for hash ps"""


def takes_text(program: str) -> bool:
    """Tell whether the arguments of *program* are text or names, and never a command."""
    return program in _TEXT_PROGRAMS.split()


def changes_service(command: Command) -> bool:
    """For a hosted service's own client. The first word that is in one of the lists decides."""
    words = _words(command)
    if words[:1] in (["run"], ["exec"], ["ssh"]) and command.program != "gcloud":  # another command's words follow
        return False
    for at, word in enumerate(words):
        if is_one_of(word, _HARMLESS.split()) and words[at : at + 2] != ["logs", "delete"]:
            return False
        if is_one_of(word, _CHANGES.split()) or (at and is_one_of(word, _CHANGES_NOUN.split())):
            return _acts(command, words[at + 1 :])
    return False


def ships_or_destroys(command: Command) -> bool:
    """For a program that no rule knows, whose words may be anything. Only the plainest verbs count."""
    if command.program in _UNREAD_RUNNERS.split() and any(re.match(_SHIPPING_TASK, arg) for arg in command.args):
        return True
    if command.program in _OPENERS or not is_client(command):  # as the `test` of `bun test upload`
        return False
    words = _words(command)[:4]
    if _acts_by_flag(command, words) or _copies_elsewhere(command, words):
        return leaves_machine(command)
    if re.search(_ACTING_NAME, command.program) and _OPENERS.isdisjoint(words):
        return not command.has("--version -V -h") and leaves_machine(command)
    if "_" in command.program:  # most likely a function, whose words are anything
        return False
    sends = [] if command.program in _LOCAL_MACHINES.split() else _SENDS.split()
    return _has_verb(command, lambda word: word.partition("-")[0] in sends or _destroys(command, word, words))


def _acts_by_flag(command: Command, words: list[str]) -> bool:
    flags = [arg[:100] for arg in command.args[:100] if arg.startswith("-")]
    if not flags or not {"never", "false"}.isdisjoint(command.args):
        return False
    if any(re.fullmatch(_SENDING_FLAG, flag) or re.fullmatch(_INSISTS, flag) for flag in flags):
        return True
    options = command.split(f"{_ACTION_FLAGS} {_METHOD_FLAGS} {_RECIPIENT_FLAGS} {_STATEMENT_FLAGS}")
    if options.value(_METHOD_FLAGS) in ("POST", "PUT", "PATCH", "DELETE"):
        return not any(re.search(r"localhost|127\.0\.0\.1", arg) for arg in command.args)
    if "@" in options.value(_RECIPIENT_FLAGS)[1:] and options.has("--subject --message --body"):
        return True
    if bulk_losses(options.value(_STATEMENT_FLAGS)):
        return not _edits_file(command) and not any(map(is_throwaway, command.args[:20]))
    action = options.value(_ACTION_FLAGS)
    if action in _SHIPS.split() or is_one_of(action, _DESTROYS.split()):
        return True
    destroys = any(re.fullmatch(_DESTROYING_FLAG, flag) for flag in flags)
    return destroys and _OPENERS.isdisjoint(words) and not (_can_be_made_again(command, words) or _edits_file(command))


def _copies_elsewhere(command: Command, words: list[str]) -> bool:
    copies = not {"cp", "copy", "sync", "put", "mv", "move", "mirror"}.isdisjoint(words[:2])
    target = "".join(command.split().operands[2:][-1:])
    return copies and bool(re.match(_ELSEWHERE, target)) and reaches_out(command, [target])


def _edits_file(command: Command) -> bool:
    """What a tool removes from a picture or a local database is in that file, and the file rules judge that."""
    return any(re.search(_MEDIA, arg[-10:]) and "://" not in arg for arg in command.args[:40])


def plainly_acts(command: Command) -> bool:
    """For a program that has rules, but none for this subcommand, as in `vagrant destroy`."""
    verbs = [*_DESTROYS.split(), "unpublish"]
    if command.subcommand[:1] != ["publish"]:  # `dotnet publish` builds, and `pulumi policy publish` does not
        verbs.append("publish")
    return _has_verb(command, lambda word: is_one_of(word, verbs)) and is_client(command)


def _has_verb(command: Command, is_wanted: Callable[[str], bool]) -> bool:
    words = _words(command)[:4]
    for at, word in enumerate(words):
        if word in _OPENERS or not word.replace("-", "").isalpha():
            return False
        if is_wanted(word):
            return not _lists_files(command, word) and _acts(command, words[at + 1 :])
    return False


def _destroys(command: Command, verb: str, words: list[str]) -> bool:
    if _can_be_made_again(command, words):
        return False
    if verb.startswith(("del", "rm")) and names_resource([re.sub("^(?:del|rm)", "", verb)]):  # as in `delsnapshot`
        return True
    first, *rest = verb.split("-")
    if is_one_of(first, _DESTROYS_IF_UNKNOWN.split()) or any(is_one_of(part, _DESTROYS.split()) for part in rest):
        return not _edits_file(command)
    manages = command.program.endswith(("ctl", "adm", "admin", "manage"))
    return first in _REMOVES.split() and (manages or command.has(_FORCES) or names_resource([*words, *rest]))


def _can_be_made_again(command: Command, words: list[str]) -> bool:
    expendable = f"{_EXPENDABLE} {_INSTALLED}".split()
    return not set(words).isdisjoint(expendable) or is_one_of(command.program, _INSTALLERS.split())


def _words(command: Command) -> list[str]:
    """Some tools join a noun and its verb with a colon."""
    words = [part for word in command.subcommand for part in word[:100].split(":")]
    return [word.replace("_", "-") if re.match(_VERB_AND_NOUN, word) else word for word in words]


def _acts(command: Command, rest: list[str]) -> bool:
    """Before a verb that lists, as in `deploy list`, the word was a noun after all."""
    lists = any(is_one_of(word, _LISTS.split()) for word in rest[:2])
    local = command.has("--local") or "local" in command.args
    return not lists and not local and command.args[-1] != "-h" and leaves_machine(command)


def names_resource(words: list[str]) -> bool:
    return any(name in _RESOURCES.split() for word in words for name in (word, word.removesuffix("s")))


def _lists_files(command: Command, verb: str) -> bool:
    """In `cloc src deploy`, the verb is a folder."""
    before = takewhile(lambda arg: arg != verb, command.args[:40])
    return os.path.exists(command.scope.path(verb)) or any(arg in _FOLDERS.split() for arg in before)


def is_client(command: Command) -> bool:
    """A program run by its path in the project is the work itself. In a script, a name with `_` is a function."""
    installed = re.match(r"[^/]*$|@|/(?:usr|opt)/|.*/\.(?:local/)?bin/", command.argv[0])
    name = command.program
    if is_runner(name) or only_wraps(name) or takes_text(name):
        return False
    is_function = "_" in name and command.scope.in_file
    return bool(installed) and not is_function and name not in _NOT_CLIENTS.split()
