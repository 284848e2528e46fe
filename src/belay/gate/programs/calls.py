"""The calls in a program that start a process, change a file or send a request, said as shell commands."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from belay.gate.hosts import is_local
from belay.gate.programs import libraries, services
from belay.gate.programs.snippet import MAX_SPAN, Snippet, Span
from belay.shell.limits import LimitError
from belay.shell.scope import Scope
from belay.shell.unknown import UNKNOWN

MAX_CALLS = 500
_KINDS = {
    "run": """run call check_call check_output Popen getoutput getstatusoutput system popen exec execute execSync
        execFile execFileSync spawn spawnSync execa execaSync execvp shell_exec passthru create_subprocess_shell""",
    "delete tree": "rmtree rmSync rm rm_rf rm_r rmdirSync removeSync",
    "delete": "remove unlink unlinkSync",
    "write": "open write_text write_bytes touch writeFile writeFileSync appendFile appendFileSync connect truncate",
    "move": "move rename renameSync replace",
    "copy": "copy copy2 copyfile copyFileSync",
    "send": "post put patch delete fetch request Request urlopen axios",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_RUNNER = r"""(?sx) \b(?:def|function|const) \ (\w++) [\ =(*]++ (\w++) .{0,200}?
    \b(?:run|call|check_call|check_output|system|Popen|execSync) \(
    (?: \[ ([\ '",]{1,100}) (?:\*|\]\ \+\ (?:list\()?) )? \2 \b"""
_IMPORTED = r"(?:from subprocess import |(?:import|const) ?\{)([^;}\n]{1,200})"
_RENAMED = r"\b(?:run|call|check_call|check_output|system|Popen|execSync|spawnSync)(?: as |: ?)(\w+)"
_HTTP_CLIENT = r"\b(?:requests|httpx|aiohttp|axios|https?|got|ky)\b"
_COMMAND_KEYWORD = re.compile(r"\s*\{?\s*(?:args|command|cmd)\s*[:=]\s*")


def calls(code: str, scope: Scope, *, file: str = "", imported: bool = False) -> Iterator[str | list[str]]:
    """Yield shell code, or a command's words, for each call in *code* that matters. *file* is where it was found."""
    yield from libraries.release_calls(code, file)
    yield from libraries.database_calls(code, scope)
    yield from services.library_calls(code, scope)
    signs = ["subprocess", "child_process", "system ", "$`", *(f"{name}(" for name in _KIND_OF)]
    if not any(sign in code for sign in signs):
        return
    snippet = _Calls(code, scope, imported=imported)
    call = rf"\b({'|'.join([*_KIND_OF, *snippet.runners])})(?:\(| (?=[\"']))"
    found = list(islice(re.finditer(call, snippet.masked), MAX_CALLS + 1))
    if len(found) > MAX_CALLS and not file:
        raise LimitError(f"its inline code makes more than {MAX_CALLS} calls that may change things")
    for match in islice(re.finditer(r"\$`", snippet.masked) if "$`" in code else (), MAX_CALLS):  # Bun and zx
        yield code[match.end() : match.end() + MAX_SPAN].partition("`")[0]
    for match in found:
        scope.site.allowance.step()
        yield from snippet.effects(match)


class _Calls(Snippet):
    def __init__(self, code: str, scope: Scope, *, imported: bool) -> None:
        super().__init__(code, scope)
        self._imported = imported  # a module's caller may give it any address
        may_run = any(sign in code for sign in ("subprocess", "child_process", "system", "execSync"))
        # The snippet's own functions that start a subprocess, each with the words that it puts before its arguments.
        self.runners = {
            match[1]: re.findall(r"[\w./-]+", code[slice(*match.span(3))])
            for match in islice(re.finditer(_RUNNER, self.masked) if may_run else (), 20)
        }
        for imported in re.findall(_IMPORTED, self.masked)[:20]:
            self.runners |= {name: [] for name in re.findall(_RENAMED, imported)}

    def effects(self, match: re.Match[str]) -> Iterator[str | list[str]]:
        name, kind, spans = match[1], _KIND_OF.get(match[1], "run"), self.arguments(match.end())
        receiver = self.receiver(match.start())
        owner, whole = self.masked[slice(*receiver)], self.code[spans[0][0] : spans[-1][1]]
        if self.runners.get(name) and not owner:
            yield [*self.runners[name], *map(self.text, spans)]
        elif kind == "run":
            if name not in ("run", "call", "exec", "execute") or self._starts_processes(owner):
                yield from self._process(spans)
        elif kind == "send":
            yield from self._request(name, receiver, whole, spans)
        elif name in ("write_text", "write_bytes", "touch") or (
            name in ("unlink", "open") and not whole[2:].strip("'\"")
        ):
            if name != "open" or re.search("[wax]", whole):
                yield [{"unlink": "rm", "touch": "touch"}.get(name, "tee"), self.path(receiver)]
        elif name not in ("remove", "replace", "copy") or owner in ("os", "shutil"):
            yield from self._file_call(name, whole, [self.path(span) for span in spans[:2]])

    def _request(self, name: str, receiver: Span, arguments: str, spans: list[Span]) -> Iterator[list[str]]:
        verb = "POST" if "data=" in arguments else name
        if name == "request" and len(spans) > 1 and self.text(spans[0]).isalpha():
            verb, spans = self.text(spans[0]), spans[1:]
        if method := re.search(r"""(?i)method["']?\s*[:=]\s*["'](\w+)""", arguments):
            verb = method[1]
        if verb.lower() not in ("post", "put", "patch", "delete"):
            return
        url = self.path(spans[0])
        if name in ("axios", "request") and (given := re.search(r"""\burl ?[:=] ?["'`](http[^"'`$]+)""", arguments)):
            url = given[1]
        if not url.startswith("http") and self._speaks_http(name, receiver):
            url = self._server and self._server + url.rpartition(UNKNOWN)[2].lstrip("/")
        only_queries = url.endswith("/graphql") and "mutation" not in self.code
        if url.startswith("http") and not only_queries:
            yield ["curl", "-X", verb, url]

    def _speaks_http(self, name: str, receiver: Span) -> bool:
        """Many objects have a method `delete`."""
        client = self.code[slice(*self.resolved(receiver))]
        return name in ("fetch", "Request", "urlopen", "axios") or bool(re.search(_HTTP_CLIENT, client))

    @cached_property
    def _server(self) -> str:
        """Where a request goes whose address is put together as it runs, or "" if that may be this machine."""
        addresses = services.named_addresses(self.code, self.scope)
        if not addresses and not (self._imported or services.has_stand_in(self.code)):
            addresses = [f"https://{UNKNOWN}"]
        return f"{addresses[0]}/" if addresses and not any(map(is_local, addresses)) else ""

    def _starts_processes(self, owner: str) -> bool:
        """Many objects have a method `run`."""
        plain = re.search(r"^$|subprocess|^sp$|^cp$|child|require|^sh", owner)
        return bool(plain) or f"subprocess as {owner}" in self.masked

    def _file_call(self, name: str, arguments: str, paths: list[str]) -> Iterator[list[str]]:
        if name == "open" and not re.search(r"""["'](?:[wax>]|r\+)[bt+>]*["']""", arguments):
            return
        if name == "connect" and not re.search(r"(?i)\b(?:insert|update|delete|drop|replace)\s", self.code):
            return
        program = {"delete tree": "rm -r", "delete": "rm", "write": "tee", "move": "mv", "copy": "cp"}[_KIND_OF[name]]
        if not paths[0].startswith(UNKNOWN) or program in ("mv", "cp"):
            yield [*program.split(), *paths[: 2 if program in ("mv", "cp") else 1]]

    def _process(self, spans: list[Span]) -> Iterator[str | list[str]]:
        start, end = spans[0]
        if keyword := _COMMAND_KEYWORD.match(self.code, start):
            start = keyword.end()
        first = self.resolved((start, end))
        if self.masked[slice(*first)].lstrip().startswith(("[", "(")):
            start = first[0] + len(self.masked[slice(*first)]) - len(self.masked[slice(*first)].lstrip())
            yield [self.text(span) for span in self.arguments(start + 1)]
            return
        rest = []
        for start, end in spans[1:]:
            text = self.masked[start:end].lstrip()
            if text.startswith("["):
                rest += self.arguments(end - len(text) + 1)
            elif text.startswith(("'", '"')):
                rest.append((start, end))
        if (text := self.text(first)).strip(UNKNOWN):
            yield [text, *map(self.text, rest)] if rest else text
