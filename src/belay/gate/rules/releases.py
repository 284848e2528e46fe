"""Tools that cut a release, or publish a site or an app."""

import re

from belay.gate.rules.rule import Rule, mentions

_RELEASE = "publishes a release"
_SITE = "publishes a site or an app"

RULES = [
    Rule(
        "lerna",
        "version",
        "pushes a release commit and its tags",
        unless="--no-push --no-git-tag-version",
        asks=["lerna version patch"],
        passes=["lerna version --no-push"],
    ),
    Rule(
        "semantic-release release-it np gh-pages bumpp",
        "",
        _RELEASE,
        unless="--preview --noop --print --version -h --release-version --changelog --no-push",
        when=lambda command: "-d" not in command.args or command.program == "gh-pages",
        asks=["npx semantic-release", "npx gh-pages -d dist"],
        passes=["npx semantic-release -d", "np --preview"],
    ),
    Rule(
        "nx goreleaser release-plz jreleaser",
        "release|full-release|release-pr",
        _RELEASE,
        unless="--snapshot --skip-publish -d",
        when=lambda command: not re.search(r"--skip[= ]\S*publish|release (version|changelog|plan)", command.source),
        asks=["goreleaser release --clean", "nx release publish"],
        passes=["goreleaser release --snapshot", "goreleaser release --skip=publish", "goreleaser check"],
    ),
    Rule(
        "nx",
        "run|run-many|affected",
        _RELEASE,
        when=mentions("publish deploy upload *:publish *:deploy --target=publish --target=deploy"),
        asks=["nx run-many -t publish", "nx run web:deploy"],
        passes=["nx affected -t test"],
    ),
    Rule(
        "goreleaser",
        "",
        _RELEASE,
        unless="--snapshot --skip --skip-publish -v --version -h",
        when=lambda command: not command.split("-f --config").operands,
        asks=["goreleaser --clean"],
        passes=["goreleaser --snapshot --clean"],
    ),
    Rule(
        "mkdocs docusaurus quarto eas fastlane snapcraft",
        "gh-deploy|deploy|publish|submit|update|upload|release|beta|deliver|supply|pilot, ios|android release|beta",
        _SITE,
        asks=["mkdocs gh-deploy", "eas submit", "fastlane ios release"],
        passes=["mkdocs build", "fastlane test"],
    ),
    Rule(
        "bazel bazelisk",
        "run",
        "publishes or deploys",
        when=mentions("*:push* *.push *_push *:publish* *.publish *:deploy* *.apply", but="--"),
        asks=["bazel run //app:push"],
        passes=["bazel build //app:push", "bazel run //app"],
    ),
    Rule(
        "electron-builder",
        "",
        _RELEASE,
        when=lambda command: command.split("-p --publish").value("-p --publish") not in ("", "never"),
        asks=["electron-builder --publish always"],
        passes=["electron-builder -p never"],
    ),
    Rule("auto", "shipit|release|canary|latest", _RELEASE, unless="-d", asks=["auto shipit"], passes=["auto version"]),
    Rule("mike ghp-import", "", _SITE, needs="-p --push", asks=["mike deploy --push 1.0"], passes=["mike deploy 1.0"]),
    Rule("chromatic", "", _SITE, unless="--version", asks=["npx chromatic"], passes=["npx chromatic --dry-run"]),
    Rule(
        "altool",
        "",
        _SITE,
        needs="--upload-app --upload-package",
        asks=["xcrun altool --upload-app"],
        passes=["xcrun altool --validate-app"],
    ),
]
