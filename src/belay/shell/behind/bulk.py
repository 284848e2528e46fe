"""Programs that run a command once for each of many items."""

from collections.abc import Iterator
from itertools import takewhile

from belay.shell.command import Command
from belay.shell.finder import found_by
from belay.shell.loops import sample
from belay.shell.steps import Run
from belay.shell.unknown import UNKNOWN

_VALUED = "-I -J -n --max-args -P --max-procs -L -d --delimiter -a --arg-file -s -E -j --jobs"


def runs(command: Command) -> Iterator[Run]:
    if command.program in ("xargs", "parallel"):
        yield from _xargs(command)
        return
    search = found_by(command)
    for action in search.actions:
        for path in search.paths:
            yield Run([word.replace("{}", path) for word in action])


def _xargs(command: Command) -> Iterator[Run]:
    options = command.split(_VALUED, stop=True)
    words = list(takewhile(lambda word: word != ":::", options.operands))
    source = command.contents(options.value("-a --arg-file") or "-") or UNKNOWN
    slot = options.value("-I -J --replace") or ("{}" if "{}" in " ".join(words) else "")
    items = sample(options.operands[len(words) + 1 :] or (source.splitlines() if slot else source.split()))
    if command.program == "parallel":
        # The words are joined into shell code, unless they are quoted with -q or by a stand-in for GNU parallel.
        template = words if slot else [*words, "{}"]
        if len(words) > 1:
            yield from (Run([word.replace(slot or "{}", item) for word in template], stdin="") for item in items)
        line = " ".join(template)
        yield from (Run(line.replace(slot or "{}", item), "parallel", stdin="") for item in items)
    elif slot:
        yield from (Run([word.replace(slot, item) for word in words], stdin="") for item in items)
    elif words:
        yield Run(words + items, stdin="")
