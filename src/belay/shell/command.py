"""A simple command with its words expanded, and the ways in which rules look at it."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from belay.shell.scope import Scope
from belay.shell.unknown import PIPE, UNKNOWN

# Common flags that take no value, so that the word after one is sure to be an operand.
_SWITCHES = {"--silent", "--quiet", "-q", "--verbose", "--debug", "--yes", "-y", "--json", "--global", "--"}
# And common flags that always take one.
_VALUED = {"-n", "--namespace", "--context", "--filter", "--workspace", "--prefix", "--profile", "--repo", "-C"}
# Packages and images that are named otherwise than the program in them.
_SPELLINGS = {
    "awscli": "aws",
    "aws-cli": "aws",
    "aws-cdk": "cdk",
    "netlify-cli": "netlify",
    "firebase-tools": "firebase",
    "eas-cli": "eas",
    "sequelize-cli": "sequelize",
    "claude-code": "claude",
}


class Command(NamedTuple):
    """Flags are given to the methods as one string, separated by spaces: `"-f --force"`."""

    argv: list[str]
    scope: Scope
    source: str
    stdin: str = ""
    doubtful: bool = False  # one of its words may have another value

    @property
    def program(self) -> str:
        """The name without folder or version: `npx vercel@latest`, `python3.12` and `mkfs.ext4` lose their tails."""
        return _program_in(self.argv[0][-300:]) if self.argv else ""

    @property
    def args(self) -> list[str]:
        return self.argv[1:]

    @property
    def subcommand(self) -> list[str]:
        """The first few words that are neither flags nor likely to be a flag's value."""
        pairs = pairwise(["", *takewhile(lambda arg: arg != "--", self.args[:40])])
        return [arg for before, arg in pairs if not arg.startswith("-") and not _may_take_value(before)][:6]

    def contents(self, word: str) -> str | None:
        """Return what reading the file *word* would give, or None if there is no such text file."""
        if word in ("-", "/dev/stdin"):
            return self.stdin
        return word[1:] if word.startswith(PIPE) else self.scope.read(word)

    def has(self, flags: str) -> bool:
        """Tell whether one of *flags* is given and not set to false. `-f` is also found in `-xdf`."""
        if not flags:
            return False
        wanted, letters = _spellings_of(flags)
        for arg, following in pairwise([*self.args, ""]):
            if arg == "--":
                break
            name, _, value = arg.partition("=")
            if name in wanted and value.lower() not in ("false", "none", "0") and following != "false":
                return True
            if arg.startswith("-") and arg[1:].isalnum() and len(arg) < 10 and not letters.isdisjoint(arg):
                return True
        return False

    def split(self, valued: str = "", *, stop: bool = False) -> "Options":
        """Sort the arguments as getopt does. *valued* flags take a value; *stop* ends at the first operand."""
        takes = valued.split()
        flags: list[tuple[str, str]] = []
        operands: list[str] = []
        rest = iter(self.args)
        for arg in rest:
            if arg == "--":
                operands += rest
            elif not arg.startswith("-") or arg == "-":
                operands += [arg, *rest] if stop else [arg]
            elif arg.startswith("--") or arg.partition("=")[0] in takes:
                name, equals, value = arg.partition("=")
                flags.append((name, next(rest, "") if name in takes and not equals else value))
            else:
                for at, letter in enumerate(arg[1:40], 2):
                    if f"-{letter}" in takes:
                        flags.append((f"-{letter}", arg[at:] or next(rest, "")))
                        break
                    flags.append((f"-{letter}", ""))
        return Options(flags, operands)

    def after(self, verbs: str) -> list[str] | None:
        """Return the arguments after the subcommand if it is one of *verbs*, such as `"publish, tag add|rm|set-*"`.

        A word that follows a flag may be that flag's value, so it may be passed over. That spares the rules
        a list of every tool's options.
        """
        args = self.args
        for verb in verbs.split(","):
            at: int | None = 0
            for names in verb.split():
                at = None if at is None else _past(args, at, names.split("|"))
            if at is not None:
                return args[at:]
        return None


class Options(NamedTuple):
    flags: list[tuple[str, str]]
    operands: list[str]

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.flags if name in wanted]

    def value(self, names: str) -> str:
        return ["", *self.values(names)][-1]

    def has(self, names: str) -> bool:
        return bool(self.values(names))


@lru_cache(maxsize=512)
def _program_in(word: str) -> str:
    folder, _, name = word.rpartition("/")
    name = re.split("[@=]", name)[0]
    if name == "cli" and folder.startswith("@"):  # as in `npx @railway/cli`
        return folder[1:]
    if name.startswith(("python", "pypy", "mkfs.", "newfs_")):
        return name.partition(".")[0].partition("_")[0].rstrip("0123456789")
    return _SPELLINGS.get(name) or name.removesuffix(".exe")


def is_one_of(word: str, names: list[str]) -> bool:
    return word in names or any("*" in name and fnmatchcase(word, name) for name in names)


@lru_cache(maxsize=512)
def _spellings_of(flags: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return *flags* as a set, and the letters of the short ones."""
    wanted = frozenset(flags.split())
    return wanted, frozenset(flag[1] for flag in wanted if len(flag) == 2)


def _may_take_value(arg: str) -> bool:
    return arg.startswith("-") and "=" not in arg and arg not in _SWITCHES and not arg.startswith("--no-")


def _past(args: list[str], start: int, names: list[str]) -> int | None:
    may_be_value = False
    for at in range(start, len(args)):
        arg = args[at]
        if arg.startswith(("-", "+")) or arg == UNKNOWN:
            may_be_value = _may_take_value(arg)
        elif at and args[at - 1] in _VALUED:
            may_be_value = False
        elif is_one_of(arg, names) and not (may_be_value and names == ["*"] and at + 1 < len(args)):
            return at + 1
        elif may_be_value:
            may_be_value = False
        else:
            return None
    return None
