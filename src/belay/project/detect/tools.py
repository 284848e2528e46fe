"""The programs that test, lint or type-check, and what one call of such a program does."""

import os
from typing import Literal, NamedTuple

from belay.shell.command import Command

Kind = Literal["test", "lint", "types"]


class Tool(NamedTuple):
    """Words are given as one string, separated by spaces."""

    program: str
    language: str
    kind: Kind
    verbs: str = ""  # if there are any, it checks only when one is among its first words
    rewrites_with: str = "--fix --write"
    rewrites_unless: str = ""
    narrowed_by: str = ""  # options that pick a part of the suite, or a special build of it

    @property
    def name(self) -> str:
        return f"{self.program} {self.verbs}".strip()


_JVM_VARIANTS = "install -D* -P* -pl --projects --activate-profiles --tests -x :*"
_CARGO_VARIANTS = "-p --package --test --lib --doc --bins --manifest-path --target --features --no-default-features +*"

TOOLS = (
    Tool("pytest", "python", "test", narrowed_by="-k *.py --splits"),
    Tool("unittest", "python", "test"),
    Tool("manage.py", "python", "test", "test"),
    Tool("django", "python", "test", "test"),
    Tool("django-admin", "python", "test", "test"),
    Tool("ruff", "python", "lint", "format", rewrites_unless="--check --diff"),
    Tool("ruff", "python", "lint"),
    Tool("black", "python", "lint", rewrites_unless="--check"),
    Tool("isort", "python", "lint", rewrites_unless="--check --check-only -c"),
    Tool("flake8", "python", "lint"),
    Tool("pylint", "python", "lint"),
    Tool("mypy", "python", "types"),
    Tool("pyright", "python", "types"),
    Tool("basedpyright", "python", "types"),
    Tool("ty", "python", "types", "check"),
    Tool("vitest", "js", "test", narrowed_by="--shard* bench --browser*"),
    Tool("jest", "js", "test", narrowed_by="--shard* --selectProjects"),
    Tool("mocha", "js", "test"),
    Tool("ava", "js", "test"),
    Tool("tap", "js", "test"),
    Tool("react-scripts", "js", "test", "test"),
    Tool("ng", "js", "test", "test"),
    Tool("karma", "js", "test", "start"),
    Tool("node", "js", "test", "--test"),
    Tool("bun", "js", "test", "test", narrowed_by="*/*"),
    Tool("deno", "js", "test", "test", narrowed_by="*/*"),
    Tool("deno", "js", "lint", "lint"),
    Tool("eslint", "js", "lint"),
    Tool("oxlint", "js", "lint"),
    Tool("xo", "js", "lint"),
    Tool("standard", "js", "lint"),
    Tool("stylelint", "js", "lint"),
    Tool("prettier", "js", "lint", rewrites_unless="--check -c --list-different -l"),
    Tool("biome", "js", "lint", "format"),
    Tool("biome", "js", "lint", "lint check ci", rewrites_with="--fix --write --apply --apply-unsafe"),
    Tool("vue-cli-service", "js", "lint", "lint", rewrites_unless="--no-fix"),
    Tool("tsc", "js", "types"),
    Tool("vue-tsc", "js", "types"),
    Tool("svelte-check", "js", "types"),
    Tool("go", "go", "test", "test", narrowed_by="-run -run=* -fuzz* -bench* -tags*"),
    Tool("go", "go", "lint", "vet"),
    Tool("golangci-lint", "go", "lint", "run"),
    Tool("staticcheck", "go", "lint"),
    Tool("cargo", "rust", "test", "test", narrowed_by=_CARGO_VARIANTS),
    Tool("cargo", "rust", "lint", "clippy", narrowed_by=_CARGO_VARIANTS),
    Tool("cargo", "rust", "lint", "fmt", rewrites_unless="--check"),
    Tool("rspec", "ruby", "test", narrowed_by="*.rb"),
    Tool("rake", "ruby", "test", "test spec"),
    Tool("rails", "ruby", "test", "test"),
    Tool("rubocop", "ruby", "lint", rewrites_with="-a -A --autocorrect --autocorrect-all --auto-correct"),
    Tool("standardrb", "ruby", "lint"),
    Tool("phpunit", "php", "test", narrowed_by="--group --filter"),
    Tool("pest", "php", "test"),
    Tool("artisan", "php", "test", "test"),
    Tool("phpcs", "php", "lint"),
    Tool("php-cs-fixer", "php", "lint", "fix", rewrites_unless="--dry-run"),
    Tool("pint", "php", "lint", rewrites_unless="--test"),
    Tool("phpstan", "php", "types"),
    Tool("psalm", "php", "types"),
    Tool("mix", "elixir", "test", "test", narrowed_by="--only --partitions"),
    Tool("mix", "elixir", "lint", "format", rewrites_unless="--check-formatted"),
    Tool("mix", "elixir", "lint", "credo"),
    Tool("mvn", "jvm", "test", "test verify package install", narrowed_by=_JVM_VARIANTS),
    Tool("gradle", "jvm", "test", "test check build", narrowed_by=_JVM_VARIANTS),
    Tool("sbt", "jvm", "test", "test"),
    Tool("dotnet", "dotnet", "test", "test", narrowed_by="--filter *.csproj -f --framework"),
    Tool("dotnet", "dotnet", "lint", "format", rewrites_unless="--verify-no-changes"),
    Tool("ctest", "c", "test"),
    Tool("swift", "swift", "test", "test"),
    Tool("dart", "dart", "test", "test"),
    Tool("flutter", "dart", "test", "test"),
)

_SPELLINGS = {"mvnw": "mvn", "gradlew": "gradle", "py.test": "pytest", "_mocha": "mocha", "simple-phpunit": "phpunit"}
# Programs that run a tool which is named among their arguments.
_WRAPPERS = ("coverage", "nyc", "c8", "cross-env", "dotenv", "xvfb-run")
_PROGRAMS = {tool.program for tool in TOOLS}


class Call(NamedTuple):
    """A command that runs a tool, with no wrapper in front."""

    tool: Tool
    command: Command

    def rewrites_files(self) -> bool:
        options = {arg.partition("=")[0] for arg in self.command.args}
        if options.intersection(self.tool.rewrites_with.split()):
            return True
        safeguards = self.tool.rewrites_unless.split()
        return bool(safeguards) and options.isdisjoint(safeguards)

    def watches(self) -> bool:
        """Tell whether it waits for files to change, and so never ends."""
        command = self.command
        if command.has("--watch --watchAll --looponfail") or command.args[:1] in (["watch"], ["dev"]):
            return True
        if any(arg.startswith(("--watch", "--no-watch")) for arg in command.args):  # set to false
            return False
        if self.tool.program == "react-scripts":
            return command.scope.get("CI") != "true"
        if self.tool.program == "karma":
            return "--single-run" not in command.args
        return self.tool.program == "ng"


def programs_of(language: str) -> set[str]:
    return {tool.program for tool in TOOLS if tool.language == language}


def recognise(command: Command) -> Call | None:
    """Return the call of a tool that *command* makes, or None if it checks nothing."""
    command = _unwrapped(command)
    program = _SPELLINGS.get(command.program, command.program.removesuffix(".phar"))
    for tool in TOOLS:
        if tool.program == program and _has_verb(tool, command):
            return Call(tool, command)
    return None


def _unwrapped(command: Command) -> Command:
    if command.program in _WRAPPERS:
        for index, word in enumerate(command.args):
            name = os.path.basename(word)
            if _SPELLINGS.get(name, name) in _PROGRAMS:
                return command._replace(argv=command.args[index:])
    return command


def _has_verb(tool: Tool, command: Command) -> bool:
    if command.has("--version --help") or not _runs_tests_if_asked(command):
        return False
    verbs = tool.verbs.split()
    if not verbs:
        return True
    if tool.language == "jvm" or tool.program in ("node", "rails"):  # several goals or options, in any order
        return any(verb in command.args for verb in verbs)
    words = [arg for arg in command.args if not arg.startswith(("-", "+"))]
    if tool.program == "rake" and not words:  # its default task is the tests, by custom
        return True
    return bool(words) and words[0] in verbs


def _runs_tests_if_asked(command: Command) -> bool:
    return not any(arg.startswith(("-DskipTests", "-Dmaven.test.skip", "--no-run")) for arg in command.args)
