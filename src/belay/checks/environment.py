"""The variables that a check gets. A loop stores only those that choose a toolchain; the rest are read each time."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from belay.base import paths
from belay.base.watchdog import MARK
from belay.checks import process
from belay.checks.probe import Clock

# Named one by one: prefixes, and variables such as NODE_OPTIONS or GOPROXY, can carry credentials.
_TOOLCHAIN = {
    *("PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "CC", "CXX", "SDKROOT", "DEVELOPER_DIR"),
    *("VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME", "PYENV_ROOT", "PYENV_VERSION", "UV_PYTHON", "UV_PROJECT_ENVIRONMENT"),
    *("CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_EXE", "MAMBA_ROOT_PREFIX", "POETRY_ACTIVE", "PIPENV_ACTIVE"),
    *("NODE_PATH", "NODE_ENV", "NVM_DIR", "NVM_BIN", "VOLTA_HOME", "PNPM_HOME", "BUN_INSTALL", "DENO_DIR"),
    *("GOROOT", "GOPATH", "GOBIN", "GOTOOLCHAIN", "CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
    *("JAVA_HOME", "CLASSPATH", "MAVEN_HOME", "GRADLE_HOME", "GRADLE_USER_HOME", "ANDROID_HOME", "DOTNET_ROOT"),
    *("GEM_HOME", "GEM_PATH", "BUNDLE_GEMFILE", "RBENV_ROOT", "RBENV_VERSION", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
}
_OF_THE_SHELL = {"_", "PWD", "OLDPWD", "SHLVL", MARK}
# It prints on the way out, in case one of the files exits.
_PRINT_VARIABLES = r"""
exec 9>&1 >/dev/null
trap 'set +eu; unset IFS; for name in $(compgen -e); do printf "%s=%s\0" "$name" "${!name}"; done >&9' EXIT
"""


def capture_env(env: Mapping[str, str]) -> dict[str, str]:
    """What a loop keeps of the environment that it was armed in. It holds no secrets."""
    return {name: value for name, value in env.items() if name in _TOOLCHAIN}


def restore_env(captured: Mapping[str, str]) -> dict[str, str]:
    """The current environment with the captured toolchain in place of its own."""
    current = {name: value for name, value in os.environ.items() if name == "PATH" or name not in _TOOLCHAIN}
    return current | dict(captured)


def with_session(env: Mapping[str, str], session_id: str | None, cwd: Path, clock: Clock) -> dict[str, str]:
    """Return *env* as the session's CLAUDE_ENV_FILE scripts leave it, which the Bash tool alone would get."""
    if not session_id or "/" in session_id:
        return dict(env)
    scripts = sorted((paths.claude_dir() / "session-env" / session_id).glob("*.sh"), key=_turn)
    if not scripts or not cwd.is_dir() or not process.bash(env):
        return dict(env)
    printed = bytearray()
    code = _PRINT_VARIABLES + "".join(f". {shlex.quote(str(script))}\n" for script in scripts)
    process.run(code, cwd, env, [printed.extend, lambda errors: None], clock)
    pairs = (os.fsdecode(bytes(entry)).partition("=") for entry in printed.split(b"\0")[:-1])
    return {name: value for name, _, value in pairs if name not in _OF_THE_SHELL} or dict(env)


def with_project(env: Mapping[str, str], variables: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return *env* with belay.toml's *variables*. In a value, $NAME and ${NAME} are filled in, and $$ is a dollar."""
    extended = dict(env)

    def filled(reference: re.Match[str]) -> str:
        return "$" if reference[0] == "$$" else extended.get(reference[0].strip("${}"), "")

    for name, value in variables:
        extended[name] = re.sub(r"\$(?:\$|[A-Za-z_]\w*|\{\w+\})", filled, value)
    return extended


def _turn(script: Path) -> tuple[bool, bool, int, str]:
    """Sort `setup-hook-0.sh` first, then `sessionstart-hook-2.sh` before `sessionstart-hook-10.sh`, then the rest."""
    event, _, number = script.stem.partition("-hook-")
    return event != "setup", event != "sessionstart", int(number) if number.isdecimal() else 0, script.name
