"""The variables that choose a toolchain. A loop keeps them, so its checks run as they did when it was armed."""

import os
from collections.abc import Mapping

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


def capture_env(env: Mapping[str, str]) -> dict[str, str]:
    """What a loop keeps of the environment that it was armed in. It holds no secrets."""
    return {name: value for name, value in env.items() if name in _TOOLCHAIN}


def restore_env(captured: Mapping[str, str]) -> dict[str, str]:
    """The current environment with the captured toolchain in place of its own."""
    current = {name: value for name, value in os.environ.items() if name == "PATH" or name not in _TOOLCHAIN}
    return current | dict(captured)
