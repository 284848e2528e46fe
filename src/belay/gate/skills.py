"""The shell code in a skill. Claude Code runs it as the skill loads, with no tool call of its own."""

import os
import re
from collections.abc import Iterator

from belay.gate.finding import Place
from belay.shell.limits import LimitError
from belay.shell.scope import MAX_FILE
from belay.shell.site import Site

# A fenced block that opens with `!`, or !`command` after white space.
_INJECTED = r"(?s)```!\s*(.*?)```|(?<!\S)!`([^`]+)`"


def shell_code_of(skill: str, arguments: str, place: Place) -> str:
    """Return the code that loading *skill* would run. Every skill or command of that name counts."""
    site = Site(place.root, place.env)
    plugin, _, name = skill.strip().removeprefix("/").rpartition(":")
    pieces = []
    try:
        for base in _bases(site, place.cwd, plugin):
            for path, text in _definitions(site, base, plugin, name):
                text = text.replace("${CLAUDE_SKILL_DIR}", os.path.dirname(path))
                text = text.replace("${CLAUDE_PLUGIN_ROOT}", base)
                pieces += [block or inline for block, inline in re.findall(_INJECTED, _filled(text, arguments))]
    except LimitError:
        return 'eval "$SKILL"'  # which cannot be read, and so asks
    return "".join(f"(\n{piece}\n)\n" for piece in pieces)


def _bases(site: Site, cwd: str, plugin: str) -> Iterator[str]:
    """Yield the folders that may have skills and commands in them."""
    config = site.env.get("CLAUDE_CONFIG_DIR") or f"{site.home}/.claude"
    folders = [os.path.abspath(cwd), site.root]
    while (parent := os.path.dirname(folders[0])) != folders[0]:
        folders.insert(0, parent)
    yield from dict.fromkeys([config, *(os.path.join(folder, ".claude") for folder in folders)])
    yield from site.matching(f"{config}/plugins/cache/*/{plugin or '*'}/*")
    yield from site.matching(f"{config}/plugins/marketplaces/*/plugins/{plugin or '*'}")


def _definitions(site: Site, base: str, namespace: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each file under *base* that defines *name*, by its own name or its `name:` line."""
    commands = [f"{base}/commands/{name}.md", f"{base}/commands/{namespace.replace(':', '/')}/{name}.md"]
    skills = [f"{base}/skills/{folder}/SKILL.md" for folder in site.names_in(f"{base}/skills")]
    declared = re.compile(rf"""(?m)^name:\s*["']?{re.escape(name)}["']?\s*$""")
    for path in filter(site.is_file, dict.fromkeys(map(os.path.normpath, commands + skills))):
        by_path = not path.endswith("/SKILL.md") or path.endswith(f"/{name}/SKILL.md")
        if by_path or declared.search(site.head(path, 2000) or ""):
            yield path, site.head(path, MAX_FILE) or ""


def _filled(text: str, arguments: str) -> str:
    words = arguments.split()

    def word(match: re.Match[str]) -> str:
        index = int(match[1] or match[2])
        return words[index] if index < len(words) else match[0]

    return re.sub(r"\$ARGUMENTS\[(\d)\]|\$(\d)\b", word, text).replace("$ARGUMENTS", arguments[:2000])
