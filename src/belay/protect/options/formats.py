"""Read a configuration file into dotted keys, each with a list of values."""

import configparser
import re
import tomllib
from collections.abc import Iterator
from xml.etree import ElementTree

from belay.protect.code import brace_steps, tokens
from belay.protect.code.tokens import Tokens, render, texts

Pairs = Iterator[tuple[str, str]]


def read(name: str, text: str) -> dict[str, list[str]]:
    """A file that does not parse is read as its lines, so that any change to it shows."""
    try:
        pairs = list(_pairs(name, text))
    except (ValueError, configparser.Error, ElementTree.ParseError, RecursionError):
        pairs = [("unreadable", line) for _, line in _lines(text)]
    options: dict[str, list[str]] = {}
    for key, value in pairs:
        options.setdefault(key.strip("."), []).append(value)
    return options


def _pairs(name: str, text: str) -> Pairs:
    if name.endswith(".toml") or name == "config":
        return _nested("", tomllib.loads(text))
    if name.endswith((".ini", ".cfg", ".coveragerc", ".flake8", "pylintrc")):
        return _ini(text)
    if name.endswith(".xml"):
        return _xml("", ElementTree.fromstring(text))
    if name.endswith((".gradle", ".kts")):
        return _gradle("", tokens.parse(text, tokens.JS))
    if re.search(r"\.(?:jsonc?|[cm]?[jt]sx?)$", name) or text.lstrip().startswith("{"):
        return _javascript(tokens.parse(text, tokens.JS))
    if name.endswith((".yml", ".yaml", "rc")):
        return _outline(text)
    return (("ignore" if name.endswith("ignore") else "lines", line) for _, line in _lines(text))


def _nested(key: str, value: object) -> Pairs:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _nested(f"{key}.{name}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _nested(key, inner)
    else:
        yield key, str(value)


def _ini(text: str) -> Pairs:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    for section in parser.sections():
        for name, value in parser[section].items():
            yield from ((f"{section}.{name}", item.strip()) for item in re.findall(r"[^\n,]*[^\s,]", value or ""))


def _xml(key: str, element: ElementTree.Element) -> Pairs:
    for child in element:
        name = child.findtext("{*}artifactId") or child.tag.rpartition("}")[2]
        yield from _xml(f"{key}.{name}", child) if len(child) else [(f"{key}.{name}", (child.text or "").strip())]


def _gradle(key: str, body: Tokens) -> Pairs:
    for statement in tokens.statements(body, tokens.GO):  # like Go, a statement ends with its line
        if statement[-1].text == "{":
            yield from _gradle(f"{key}.{_words(statement[:-1])}", statement[-1].items)
        else:
            cut = texts(statement).index("=") if "=" in texts(statement) else 1
            yield f"{key}.{_words(statement[:cut])}", render(statement[cut:]).removeprefix("= ")


def _words(source: Tokens) -> str:
    return ".".join(re.findall(r"[\w-]+", render(source)))


def _javascript(source: Tokens) -> Pairs:
    for statement in tokens.statements(source, tokens.JS):
        if not brace_steps.has_no_effect(statement):
            yield from _value("", statement)


def _value(key: str, value: Tokens) -> Pairs:
    """Follow object and array literals. The code around a whole configuration, such as `export default`, is free."""
    if not any(token.text in ("{", "[") for token in tokens.flat(value)):
        yield key or "code", render(value).strip('"')
        return
    for at, token in enumerate(value):
        if tokens.is_block(value, at):
            yield from ((f"{key}.{inner}", text) for inner, text in _javascript(token.items))
            continue
        for part in tokens.split(token.items):
            is_property = token.text == "{" and texts(part)[1:2] == [":"]
            yield from _value(key + "." + part[0].text.strip('"'), part[2:]) if is_property else _value(key, part)
    if key and len(value) > 1:
        yield key, " ".join(texts(value))


def _outline(text: str) -> Pairs:
    """Read YAML by its indentation, which is enough to tell which key a changed line is under."""
    parents: list[tuple[int, str]] = []
    for indent, line in _lines(text):
        item = line.removeprefix("- ")
        indent += len(line) - len(item)
        parents = [parent for parent in parents if parent[0] < indent]
        if pair := re.fullmatch(r"([^:=]+?) ?(?::(?: |$)|= ?)(.*)", item):
            parents.append((indent, pair[1].strip("'\"")))
            item = pair[2]
        key = ".".join(name for _, name in parents)
        yield from ((key, value.strip(" '\"")) for value in item.strip("[]").split(",") if value.strip())


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for raw in text.splitlines():
        if line := " ".join(re.sub(r"(?:^|\s)#.*", "", raw).split()):
            yield len(raw) - len(raw.lstrip()), line
