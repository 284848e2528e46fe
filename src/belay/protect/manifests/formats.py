"""Read a manifest into dotted keys, each with a list of values."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from xml.etree import ElementTree

Pairs = Iterator[tuple[str, str]]

# What tells one table in a list from the others, so that their order does not matter.
_IDENTITIES = ("module", "files", "name")
_GRADLE_SWITCH = r"\b(?:(?:ex|in)clude(?:Tags|Categories|TestsMatching)?|(?:isI|i)gnoreFailures|enabled|onlyIf)\b.*"


class Unreadable(Exception):
    pass


def read(name: str, text: str) -> dict[str, list[str]]:
    """Return the settings in the file called *name*, spelled alike whichever kind of file holds them."""
    settings: dict[str, list[str]] = {}
    try:
        for key, value in _pairs(name, text) if text.strip() else ():
            key = re.sub(r"^tool[.:]|ini_options\.", "", key.strip(".")).replace("coverage:", "coverage.")
            settings.setdefault(key, []).append(value)
    except (ValueError, configparser.Error, ElementTree.ParseError, RecursionError) as error:
        raise Unreadable(str(error)) from error
    return settings


def _pairs(name: str, text: str) -> Pairs:
    if name.endswith(".toml"):
        return _nested("", tomllib.loads(text))
    if name.endswith(".json"):
        return _nested("", json.loads(text))
    if name.endswith((".ini", ".cfg")):
        return _ini(text)
    if name == ".npmrc":
        return _ini(f"[npmrc]\n{text}")
    if name.endswith(".xml"):
        return _xml("", ElementTree.fromstring(text))
    if name.endswith((".gradle", ".kts")):
        return _gradle(text)
    return iter(())


def _nested(key: str, value: object) -> Pairs:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _nested(f"{key}.{name}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _table_in_list(key, inner) if isinstance(inner, dict) else _nested(key, inner)
    else:
        yield key, str(value)


def _table_in_list(key: str, table: dict[str, object]) -> Pairs:
    """File the table's settings under each thing that it is for, as with mypy's overrides."""
    identity = next((name for name in _IDENTITIES if name in table), "")
    settings = {name: value for name, value in table.items() if name != identity}
    for _, subject in _nested("", table.get(identity, "")):
        yield from _nested(f"{key}.{subject}".rstrip("."), settings)


def _ini(text: str) -> Pairs:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    for section in parser.sections():
        for name, value in parser[section].items():
            yield from ((f"{section}.{name}", item.strip()) for item in re.findall(r"[^\n,]*[^\s,]", value or ""))


def _xml(key: str, element: ElementTree.Element) -> Pairs:
    for child in element:
        name = child.findtext("{*}artifactId") or child.tag.rpartition("}")[2]
        if len(child):
            yield from _xml(f"{key}.{name}", child)
        else:
            yield f"{key}.{name}", (child.text or "").strip()


def _gradle(text: str) -> Pairs:
    """A build script is a program, so only the statements that can leave out a test or excuse a failure are read."""
    from pygments.lexers.jvm import GroovyLexer

    code = "".join(token for kind, token in GroovyLexer().get_tokens(text) if not str(kind).startswith("Token.Comment"))
    for statement in re.findall(_GRADLE_SWITCH, code):
        if not re.search(r"\b(?:group|module)\s*[:=]|^include\W+:", statement):  # a dependency, or a subproject
            yield "gradle.exclusions", " ".join(statement.split())
