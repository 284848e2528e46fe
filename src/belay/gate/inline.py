"""Find the obvious side effects in a snippet of Python, JavaScript, Ruby, Perl or PHP, and say them as commands."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from belay.gate import databases
from belay.shell.limits import LimitError
from belay.shell.scope import Scope
from belay.shell.unknown import UNKNOWN
from belay.shell.words import unescape

MAX_CALLS = 500
_SPAN = 2000  # how far a call's arguments are read
_LITERAL = r"""(?s)'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?|`[^`]*+`?"""
_PLAIN_TEXT = r"""f?(["'`])[^"'`]*\1\s*"""
_COMMENT = r"#[^\n]*|(?<!\S)//[^\n]*"
_KINDS = {
    "run": """run call check_call check_output Popen getoutput getstatusoutput system popen exec execute execSync
        execFile execFileSync spawn spawnSync execa execaSync execvp shell_exec passthru create_subprocess_shell""",
    "delete tree": "rmtree rmSync rm rm_rf rm_r rmdirSync removeSync",
    "delete": "remove unlink unlinkSync",
    "write": "open write_text write_bytes touch writeFile writeFileSync appendFile appendFileSync connect truncate",
    "move": "move rename renameSync replace",
    "copy": "copy copy2 copyfile copyFileSync",
    "send": "post put patch delete fetch Request urlopen",
    "aws": """delete_bucket delete_object delete_objects delete_table delete_stack delete_function terminate_instances
        put_object upload_file send_email""",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_RUNNER = r"""(?sx) \b(?:def|function|const) \ (\w++) [\ =(*]++ (\w++) .{0,200}?
    \b(?:run|call|check_call|check_output|system|Popen|execSync) \(
    (?: \[ ([\ '",]{1,100}) (?:\*|\]\ \+\ (?:list\()?) )? \2 \b"""
_IMPORTED = r"(?:from subprocess import |(?:import|const) ?\{)([^;}\n]{1,200})"
_RENAMED = r"\b(?:run|call|check_call|check_output|system|Popen|execSync|spawnSync)(?: as |: ?)(\w+)"
_DRIVERS = ("'pg'", '"pg"', "postgres", "psycopg", "asyncpg", "mysql", "prisma", "sqlalchemy", "knex", "mongo", "neon")
_SQL_START = re.compile(r"""(?i)['"`]+\s*(?:drop|truncate|delete|update|alter)\s""")
_COMMAND_KEYWORD = re.compile(r"\s*\{?\s*(?:args|command|cmd)\s*[:=]\s*")
_HOME = r"Path\.home\(\)|homedir\(\)|Dir\.home|env\.HOME|ENV\{HOME\}"


def calls(code: str, scope: Scope, *, file: str = "") -> Iterator[str | list[str]]:
    """Yield shell code, or a command's words, for each call in *code* that matters. *file* is where it was found."""
    yield from _library_calls(code, scope, file)
    signs = ["subprocess", "child_process", "system ", "$`", *(f"{name}(" for name in _KIND_OF)]
    if not any(sign in code for sign in signs):
        return
    snippet = _Snippet(code, scope)
    call = rf"\b({'|'.join([*_KIND_OF, *snippet.runners])})(?:\(| (?=[\"']))"
    found = list(islice(re.finditer(call, snippet.masked), MAX_CALLS + 1))
    if len(found) > MAX_CALLS and not file:
        raise LimitError(f"its inline code makes more than {MAX_CALLS} calls that may change things")
    for match in islice(re.finditer(r"\$`", snippet.masked) if "$`" in code else (), MAX_CALLS):  # Bun and zx
        yield code[match.end() : match.end() + _SPAN].partition("`")[0]
    for match in found:
        scope.site.allowance.step()
        yield from snippet.effects(match)


def _library_calls(code: str, scope: Scope, file: str) -> Iterator[list[str]]:
    """Yield a command that does the same as each call of a database driver or a release library."""
    if re.search(r"(?i)publish|release|deploy", file.rpartition("/")[2]):
        for verb in re.findall(r"\bimport\b[^;\n]{0,200}?\b(publish|deploy)\b(?! as)", code)[:2]:
            if re.search(rf"(?<![\w.]){verb}\(", _masked(code)):
                yield ["library", verb]
    if not any(driver in code for driver in _DRIVERS):
        return
    statements = [literal.strip("'\"`") for literal in re.findall(_LITERAL, code) if _SQL_START.match(literal)]
    if re.search(r"\.(?:deleteMany\((?:\{\})?\)|drop_all\(|dropDatabase\()", code):
        statements.append("DELETE FROM everything")
    if statements:
        literal = re.findall(r"\b(?:postgres(?:ql)?|mysql|mongodb)[\w+]*://[^\s'\"`]+", code)
        addresses = literal or databases.configured_addresses(scope)
        for address in addresses[:1]:
            if not address.startswith(("file:", "sqlite")):
                yield ["psql", databases.without_secrets(address), "-c", "; ".join(statements[:50])]


def drives_belay(code: str) -> bool:
    """Tell whether *code* loads a part of belay that can change a loop."""
    if "belay" not in code:
        return False
    parts = r"(?:main|cli|hooks|server|loop|store|install)\b"
    imports = rf"\b(?:from|import) belay\.{parts}|\bfrom belay import [\w, ]{{0,200}}?\b{parts}"
    return bool(re.search(imports, _masked(code)) or re.search(r"""(?:run_module|import_module)\(["']belay\b""", code))


def _masked(code: str) -> str:
    """Blank the strings and comments, so that a mention is never taken for a call."""
    return re.sub(f"{_LITERAL}|{_COMMENT}", lambda m: m[0][0].strip("#/").ljust(len(m[0])), code)


class _Snippet:
    def __init__(self, code: str, scope: Scope) -> None:
        self.code, self.scope, self.masked = code, scope, _masked(code)
        # The snippet's own functions that start a subprocess, each with the words that it puts before its arguments.
        self.runners = {
            match[1]: re.findall(r"[\w./-]+", code[slice(*match.span(3))])
            for match in islice(re.finditer(_RUNNER, self.masked), 20)
        }
        for imported in re.findall(_IMPORTED, self.masked)[:20]:
            self.runners |= {name: [] for name in re.findall(_RENAMED, imported)}

    def effects(self, match: re.Match[str]) -> Iterator[str | list[str]]:
        name, kind, spans = match[1], _KIND_OF.get(match[1], "run"), self._arguments(match.end())
        receiver = self._receiver(match.start())
        owner, whole = self.masked[slice(*receiver)], self.code[spans[0][0] : spans[-1][1]]
        if self.runners.get(name) and not owner:
            yield [*self.runners[name], *map(self._text, spans)]
        elif kind == "aws":
            if "boto3" in self.code and "endpoint_url" not in self.code and "moto" not in self.code:
                yield ["aws", "api", name]
        elif kind == "run":
            if name not in ("run", "call", "exec", "execute") or self._starts_processes(owner):
                yield from self._process(spans)
        elif kind == "send":
            method = re.search(r"""(?i)method["']?\s*[:=]\s*["'](\w+)""", whole)
            verb = method[1] if method else "POST" if "data=" in whole else name
            if verb.lower() in ("post", "put", "patch", "delete") and (url := self._path(spans[0])).startswith("http"):
                yield ["curl", "-X", verb, url]
        elif name in ("write_text", "write_bytes", "touch") or (
            name in ("unlink", "open") and not whole[2:].strip("'\"")
        ):
            if name != "open" or re.search("[wax]", whole):
                yield [{"unlink": "rm", "touch": "touch"}.get(name, "tee"), self._path(receiver)]
        elif name not in ("remove", "replace", "copy") or owner in ("os", "shutil"):
            yield from self._file_call(name, whole, [self._path(span) for span in spans[:2]])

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

    def _process(self, spans: list[tuple[int, int]]) -> Iterator[str | list[str]]:
        start, end = spans[0]
        if keyword := _COMMAND_KEYWORD.match(self.code, start):
            start = keyword.end()
        first = self._resolved((start, end))
        if self.masked[slice(*first)].lstrip().startswith(("[", "(")):
            start = first[0] + len(self.masked[slice(*first)]) - len(self.masked[slice(*first)].lstrip())
            yield [self._text(span) for span in self._arguments(start + 1)]
            return
        rest = []
        for start, end in spans[1:]:
            text = self.masked[start:end].lstrip()
            if text.startswith("["):
                rest += self._arguments(end - len(text) + 1)
            elif text.startswith(("'", '"')):
                rest.append((start, end))
        if (text := self._text(first)).strip(UNKNOWN):
            yield [text, *map(self._text, rest)] if rest else text

    def _arguments(self, start: int) -> list[tuple[int, int]]:
        spans, depth, limit = [], 0, min(start + _SPAN, len(self.code))
        for mark in re.compile(r"[][(){},;]").finditer(self.masked, start, limit):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth < 0 or (depth == 0 and mark[0] in ",;"):
                spans.append((start, mark.start()))
                start = mark.end()
                if mark[0] != ",":
                    return spans
        return [*spans, (start, limit)]

    def _receiver(self, end: int) -> tuple[int, int]:
        """Find the expression before the dot in `x.call(`."""
        if self.masked[end - 1 : end] != ".":
            return end, end
        at, depth = end - 1, 0
        while at > max(end - 300, 0):
            char = self.masked[at - 1]
            depth += (char in ")]") - (char in "([")
            if depth < 0 or (depth == 0 and not (char.isalnum() or char in "._([")):
                break
            at -= 1
        return at, end - 1

    def _resolved(self, span: tuple[int, int]) -> tuple[int, int]:
        """Follow a variable to what was last assigned to it."""
        return self._last_value(self.masked[slice(*span)].strip(), span) or span

    def _last_value(self, name: str, before: tuple[int, int]) -> tuple[int, int] | None:
        values = self._assigned.get(name, [])
        count = bisect(values, before)
        return values[count - 1] if count else None

    @cached_property
    def _assigned(self) -> dict[str, list[tuple[int, int]]]:
        assigned: dict[str, list[tuple[int, int]]] = {}
        for match in re.finditer(r"(?<![\w.(])(\w++) *=(?!=) *(?=(\[[^]]{0,2000}\]|[^;\n]{0,2000}))", self.masked):
            assigned.setdefault(match[1], []).append(match.span(2))
        return assigned

    def _pieces(self, span: tuple[int, int], depth: int = 0) -> Iterator[str]:
        """Yield the strings that an expression is made of."""
        variable = r"""(?:environ|getenv|ENV)(?:\.get)?[\[(]["'](\w+)["']|env\.(\w+)"""
        token = re.compile(rf"{_LITERAL}|{_HOME}|{variable}|(?<![\w.])[A-Za-z_]\w*+(?![(.\"'=])")
        for match in token.finditer(self.code, *span):
            text = match[0]
            if text[0] in "'\"`":
                filled = text[0] == "`" or self.code[match.start() - 1 : match.start()] == "f"
                yield self._filled(match.span(), depth) if filled else text.strip(text[0])
            elif not text.isidentifier():
                yield self.scope.get(match[1] or match[2] or "HOME") or UNKNOWN
            elif depth < 3 and (value := self._resolved(match.span())) != match.span():
                yield from islice(self._pieces(value, depth + 1), 8)
            else:
                yield UNKNOWN

    def _filled(self, span: tuple[int, int], depth: int) -> str:
        """Fill in an f-string or a template literal, as far as its variables were assigned plain text."""
        start, end = span[0] + 1, span[1] - 1

        def value(slot: re.Match[str]) -> str:
            assigned = self._last_value(slot[1].strip(), span)
            if depth >= 3 or not assigned or not re.fullmatch(_PLAIN_TEXT, self.code[slice(*assigned)]):
                return UNKNOWN
            return "".join(self._pieces(assigned, depth + 1))[:_SPAN]

        return re.sub(r"\$?\{([^{}]*)\}", value, self.code[start:end], count=20)

    def _text(self, span: tuple[int, int]) -> str:
        return unescape("".join(islice(self._pieces(span), 20))) or UNKNOWN

    def _path(self, span: tuple[int, int]) -> str:
        pieces = [piece for piece in islice(self._pieces(span), 20) if piece not in ("os", "path", "pathlib", "fs")]
        path = "/".join(pieces) or UNKNOWN
        return self.scope.get("HOME") + path[1:] if path.startswith("~") else path
