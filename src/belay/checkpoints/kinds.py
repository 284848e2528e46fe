"""What a path's name says about it: rebuildable, a log, a secret, or the user's credentials."""

import os
import re

from belay.base import paths

CACHE_FOLDERS = frozenset(
    """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv .eggs htmlcov site-packages
    node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .turbo .vite .parcel-cache .nyc_output .angular
    .cache .gradle .dart_tool .stack-work .zig-cache .terraform
    """.split()  # noqa: SIM905
)
CACHE_ENDINGS = (".pyc", ".egg-info", ".DS_Store", ".coverage", ".eslintcache", ".tsbuildinfo")
# A folder that holds one of these was made by a tool, whatever it is called.
CACHE_MARKS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", "CMakeCache.txt"})
# These could be anyone's, so they count as output only when they are ignored.
COMPILED_ENDINGS = (".o", ".class", ".beam")
_OUTPUT_FOLDERS = frozenset(
    {"build", "_build", ".build", "dist", "target", "coverage", "vendor", "deps", "obj", "Pods", "_site"}
)
_MANIFESTS = frozenset(
    """
    package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle build.gradle.kts composer.json
    Gemfile mix.exs Makefile CMakeLists.txt Package.swift Podfile
    """.split()  # noqa: SIM905
)

_LOG = r"""(?x)
    (\.log(\.\d+)? | \.pid | \.sw[op] | (^|/)nohup\.out | (^|/)\.claude/settings\.local\.json)$
    | (^|[/._-])logs?([._-][^/]*)?\.(txt|jsonl|ndjson)$
    | ^(\.[^/]+/(.*/)?)?\.?logs?/(.*/)?[^/]*\.(txt|json|jsonl|ndjson|out)$
    | ^\.claude/.*\.(jsonl|ndjson)$
"""
_FIXTURES = r"(^|/)(tests?|spec|testdata|fixtures|__fixtures__|golden)/"
_SECRET = r"""(?x) (^|/)
    ( \.env (\.(?!example|sample|template|dist)[^/]+)? | \.netrc | id_(rsa|ecdsa|ed25519) | [^/]+\.(pem|key|p12) )$
"""
_CREDENTIALS = """
    .ssh .gnupg .aws .azure .kube .docker .netrc .npmrc .pypirc .pgpass .git-credentials .password-store .vault-token
    .cargo/credentials.toml .config/gh .config/gcloud .config/git/credentials .local/share/keyrings Library/Keychains
"""


def is_rebuildable(path: str) -> bool:
    """Say whether the name of *path*, or of a folder above it, is one that only tools use."""
    return any(name in CACHE_FOLDERS or name.endswith(CACHE_ENDINGS) for name in path.split("/"))


def is_output_folder(name: str, *, beside: list[str]) -> bool:
    """Say whether an ignored folder called *name* is a build's output, given the files *beside* it."""
    return name in _OUTPUT_FOLDERS and not _MANIFESTS.isdisjoint(beside)


def is_log(path: str) -> bool:
    """Say whether *path* is written as a side effect, so that a change to it is not work."""
    return bool(re.search(_LOG, path)) and not re.search(_FIXTURES, path)


def is_secret(path: str) -> bool:
    """Say whether the content of *path* stays out of diffs even if nothing ignores it."""
    return bool(re.search(_SECRET, path))


def credentials() -> list[str]:
    """Return the real paths of the user's own keys and tokens, which are never copied."""
    home = os.path.expanduser("~")
    places = [os.path.join(home, name) for name in _CREDENTIALS.split()]
    places += [str(paths.claude_json()), str(paths.claude_dir() / ".credentials.json")]
    return [os.path.realpath(place) for place in places]
