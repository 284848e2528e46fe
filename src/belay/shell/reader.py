"""Read a shell command and report each simple command that it would run, however it is wrapped."""

import os
import re
import shlex
from collections.abc import Callable, Sequence

from tree_sitter import Node

from belay.shell.builtins import BUILTINS
from belay.shell.certainty import JUMPS
from belay.shell.command import Command
from belay.shell.grammar import Grammar, Result
from belay.shell.limits import LimitError
from belay.shell.outputs import output, printed
from belay.shell.parsing import errors, parse, pieces
from belay.shell.prepare import HEREDOC, Heredoc, prepare
from belay.shell.redirects import Redirects, read_redirects
from belay.shell.scope import Scope
from belay.shell.site import Site
from belay.shell.steps import RUNS_DOWNLOAD, Blind, Run
from belay.shell.unknown import DOWNLOAD, UNKNOWN
from belay.shell.words import bounded, joined, text_of

MAX_DEPTH = 16

Report = Callable[[Command, Blind | None], None]
Follow = Callable[[Command], Sequence[Run | Blind]]


class Reader(Grammar):
    """Reads one command line.

    *report* gets each simple command, and again with whatever it runs that cannot be read. A redirect to a file is
    reported as the command `> FILE` or `>> FILE`. *follow* says what a command goes on to run.
    """

    def __init__(self, site: Site, cwd: str, report: Report, follow: Follow) -> None:
        super().__init__()
        self._top = Scope(site, cwd)
        self._allowance = site.allowance
        self._report = report
        self._behind = follow
        self._heredocs: list[Heredoc] = []
        self._traps: list[tuple[Command, Run]] = []
        self._running: list[object] = []  # the scripts and functions that are being read

    def read(self, text: str) -> None:
        """Report what *text* would run. Raise `LimitError` if it is past a limit."""
        try:
            self._script(bounded(text), self._top, "")
        except RecursionError:
            raise LimitError("it is nested too deeply") from None

    def step(self) -> None:
        self._allowance.step()

    def simple(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node]) -> Result:
        children, words = node.children, self.words(scope)
        own = [child for child in children if child.type.endswith("_redirect")]
        assignments = [child for child in children if child.type == "variable_assignment"]
        spoken = [child for child in children if not child.type.endswith(("_redirect", "variable_assignment"))]
        argv = words.fields(spoken)
        files = self._redirects([*own, *redirects], scope, stdin)
        inner = scope.child() if assignments and argv and argv[0] not in BUILTINS else scope
        for assignment in assignments:
            self.assign(assignment, inner)
        command = Command(argv + files.words, inner, _spelling(node, redirects), files.stdin, words.doubtful)
        for name, value in words.alternatives():
            other = scope.child()
            other.assign(name, value)
            self._report(command._replace(argv=self.words(other).fields(spoken) + files.words), None)
        result = self._write(files, command, self._run(command) if command.argv else Result())
        return Result(result.output) if words.doubtful else result

    def redirected(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node]) -> Result:
        files = self._redirects(redirects, scope, stdin)
        return self._write(files, Command([], scope, _spelling(node, redirects)), self.walk(node, scope, files.stdin))

    def _redirects(self, nodes: Sequence[Node], scope: Scope, stdin: str) -> Redirects:
        return read_redirects(
            nodes, self.words(scope), stdin, self._heredocs, lambda code: self._parsed(code, scope, "")
        )

    def _write(self, files: Redirects, command: Command, result: Result) -> Result:
        for sign, path in files.targets:
            self._report(command._replace(argv=[sign, path]), None)
        if not files.stdout:
            return result
        before = printed(command, files.stdout, missing="") if files.appends else ""
        command.scope.write(files.stdout, joined([before, result.output]))
        return Result(status=result.status)

    def _script(self, text: str, scope: Scope, stdin: str) -> str:
        outer, self._traps = self._traps, []
        try:
            return self._parsed(prepare(text, self._heredocs), scope, stdin)
        finally:
            traps, self._traps = self._traps, outer
            for command, run in traps:  # with the values that the variables have by now
                self._follow(command._replace(scope=scope), run._replace(at_exit=False))

    def _parsed(self, code: str, scope: Scope, stdin: str) -> str:
        root = parse(code)
        if root.has_error:
            # A command may have been lost. In a script on disk, one odd line should not put every branch in doubt.
            self._salvage("\n".join(map(text_of, errors(root))) if scope.in_file else code, scope.child())
        return self.walk(root, scope, stdin).output

    def _salvage(self, code: str, scope: Scope) -> None:
        for piece in pieces(code):
            with self.certainty.branch(sure=False):
                self.walk(parse(piece), scope)

    def _run(self, command: Command) -> Result:
        self.step()
        self._allowance.hold(*command.argv)
        name, scope = command.argv[0], command.scope
        if name in scope.functions and scope.functions[name] not in self._running:
            return self._call(scope.functions[name], command)
        if name in JUMPS and scope.in_file:
            self.certainty.jump(name)
        if name in BUILTINS:
            if name == "shift" or (name == "set" and "--" in command.args):
                scope.args_doubted |= command.doubtful or not self.certainty.sure
            return Result(status=BUILTINS[name](command))
        self._report(command, None)
        if alias := scope.get(f"alias {name}"):
            return Result(self._follow(command, Run(f"{alias} {shlex.join(command.args)}", env={f"alias {name}": ""})))
        outputs = [self._follow(command, run) for run in self._steps_of(command)]
        return Result(joined(outputs) if outputs else output(command))

    def _steps_of(self, command: Command) -> Sequence[Run | Blind]:
        try:
            return self._behind(command)
        except LimitError as error:
            return [Blind("limit", f"cannot be read: {error}")]

    def _call(self, body: Node, command: Command) -> Result:
        scope = command.scope
        outer = scope.args, scope.args_doubted
        scope.args, scope.args_doubted = command.args, command.doubtful
        self._running.append(body)
        try:
            with self.certainty.landing("return"):
                return Result(self.walk(body, scope, command.stdin).output)
            return Result(UNKNOWN)
        finally:
            scope.args, scope.args_doubted = outer
            self._running.pop()

    def _follow(self, command: Command, run: Run | Blind) -> str:
        if isinstance(run, Blind):
            self._report(command, run)
            return UNKNOWN
        if run.at_exit:
            self._traps.append((command, run))
        key = (run.code, run.args, run.cwd or command.scope.cwd)
        if not run.code or (run.file and key in self._running):
            return ""
        if len(self._running) >= MAX_DEPTH:
            raise LimitError(f"its scripts and wrappers go more than {MAX_DEPTH} deep")
        scope, stdin = _entered(command, run), command.stdin if run.stdin is None else run.stdin
        self._running.append(key)
        try:
            if isinstance(run.code, list):
                return self._run(command._replace(argv=run.code, scope=scope, stdin=stdin)).output
            self._notice(command, run.code, on_disk=bool(run.file) and not command.scope.wrote(run.file))
            with self.certainty.landing(*JUMPS) if run.sourced else self.certainty.process():
                return self._script(run.code, scope, stdin)
            return UNKNOWN
        finally:
            self._running.pop()
            if run.sourced:
                outer = command.scope
                outer.variables, outer.functions, outer.cwd = scope.variables, scope.functions, scope.cwd

    def _notice(self, command: Command, code: str, *, on_disk: bool) -> None:
        if re.search(rf"(?m)^[ \t]*{DOWNLOAD}", code):
            self._report(command, RUNS_DOWNLOAD)
        elif not on_disk and UNKNOWN in code and not code.replace(UNKNOWN, "").strip():
            self._report(command, Blind("unknown", "runs code that is only known when it runs"))


def _entered(command: Command, run: Run) -> Scope:
    scope = command.scope.child()
    if not run.sourced:
        scope.doubted = set(scope.doubted)
    if run.machine:
        scope.enter(run.machine, run.mounts)
        scope.container = run.container
    if run.cwd:
        scope.cwd = os.path.normpath(scope.path(run.cwd))
    if run.file:
        scope.file = run.file
        scope.variables.update({name: [run.file] for name in ("BASH_SOURCE", *([] if run.sourced else ["0"]))})
    if run.args is not None:
        scope.args, scope.args_doubted = run.args, command.doubtful
    if run.via:
        scope.via += (run.via,)
    scope.variables.update({name: [value] for name, value in run.env.items()})
    return scope


def _spelling(node: Node, redirects: Sequence[Node]) -> str:
    """Return a command much as it was typed, for the user and for their patterns."""
    text = " ".join(text_of(each) for each in (node, *redirects))
    return (
        re.sub(r"\$\{(\w+)\}(?!\w)", r"$\1", re.sub(rf" ?<{HEREDOC}\d+", "", text))
        if "$" in text or "<" in text
        else text
    )
