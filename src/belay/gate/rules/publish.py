"""Packages and releases."""

import re

from belay.gate.rules.rule import Rule, mentions
from belay.gate.shell.command import Command, is_one_of

_PACKAGE = "publishes a package"
_CHANGE = "publishes or changes a package on a registry"
_MAVEN_GOALS = "deploy deploy:* *:deploy release:perform release:prepare site-deploy jib:build docker:push"
_RELEASE = "publishes a release"


def _maven_publishes(command: Command) -> bool:
    goals = [arg for arg in command.args if not arg.startswith("-")]
    to_folder = any("::file:" in arg for arg in command.args)
    return not to_folder and any(is_one_of(goal, _MAVEN_GOALS.split()) for goal in goals)


def _gradle_publishes(command: Command) -> bool:
    publishing = r"publish\w*|uploadArchives|\w+Upload|artifactoryPublish|jib|dockerPush\w*|closeAndRelease\w+"
    tasks = [task.rpartition(":")[2] for task in command.split("--group -x --exclude-task --tests --task -p").operands]
    return "--publishImage" in command.args or any(
        re.fullmatch(publishing, task) and "Local" not in task for task in tasks
    )


RULES = [
    Rule(
        "npm pnpm yarn bun",
        "publish|pub|unpublish|deprecate|undeprecate, dist-tag|dist-tags|tag|owner add|rm|remove|set,"
        "access set|grant|revoke|public|restricted, npm publish, npm tag add|remove, recursive publish",
        _CHANGE,
        asks=["npm publish", "pnpm --filter web publish", "yarn npm publish", "npm dist-tag add a@1 latest"],
        passes=["npm pack", "npm install publish", "npm dist-tag ls", "npm publish --dry-run"],
    ),
    Rule(
        "lerna changeset changesets jsr deno vsce ovsx rush wasm-pack clasp apm vlt nimble melos"
        " electron-forge pkg-pr-new expo",
        "publish|unpublish|push",
        _PACKAGE,
        asks=["lerna publish from-package", "npx changeset publish", "npx @vscode/vsce publish"],
        passes=["changeset version", "vsce package"],
    ),
    Rule(
        "lerna",
        "version",
        "pushes a release commit and its tags",
        unless="--no-push --no-git-tag-version",
        asks=["lerna version patch"],
        passes=["lerna version --no-push"],
    ),
    Rule(
        "semantic-release release-it np gh-pages",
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
        when=mentions("publish deploy *:publish *:deploy --target=publish --target=deploy"),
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
        "twine uv poetry pixi rattler-build hatch flit pdm rye maturin devpi anaconda conan"
        " cabal stack luarocks hf huggingface-cli",
        "publish|upload|upload-large-folder",
        _PACKAGE,
        asks=["twine upload dist/*", "hatch publish", "hf upload me/model ."],
        passes=["twine check dist/*", "uv build", "poetry add publish"],
    ),
    Rule(
        "setup.py",
        "",
        _PACKAGE,
        when=mentions("upload register"),
        asks=["python setup.py sdist upload"],
        passes=["python setup.py sdist"],
    ),
    Rule(
        "cargo",
        "publish|yank, workspaces|ws publish",
        _CHANGE,
        unless="-n",
        asks=["cargo +stable publish", "cargo yank --version 1.0.0"],
        passes=["cargo package", "cargo test publish"],
    ),
    Rule(
        "cargo",
        "release|owner",
        _CHANGE,
        needs="-x --execute -a --add -r --remove",
        asks=["cargo release patch --execute"],
        passes=["cargo release patch", "cargo owner --list"],
    ),
    Rule(
        "gem nuget dotnet pod choco cachix buf",
        "push|yank, nuget push|delete, trunk push|delete, repo push",
        _CHANGE,
        asks=["gem push a.gem", "dotnet nuget push a.nupkg", "pod trunk push"],
        passes=["gem build", "dotnet publish -c Release"],
    ),
    Rule(
        "rake", "release|release:*|gem:push|publish", _PACKAGE, asks=["bundle exec rake release"], passes=["rake build"]
    ),
    Rule(
        "mix dart flutter swift rebar3 lein gleam elm ansible-galaxy",
        "hex.publish|hex.retire|publish|deploy, pub|package-registry|hex|collection publish",
        _PACKAGE,
        unless="-n",
        asks=["mix hex.publish", "dart pub publish", "lein deploy clojars"],
        passes=["mix test", "flutter pub get"],
    ),
    Rule(
        "mvn mvnw mvnd",
        "",
        _PACKAGE,
        unless="-DdryRun -Dmaven.deploy.skip",
        when=_maven_publishes,
        asks=["./mvnw clean deploy", "mvn release:perform"],
        passes=["mvn install", "mvn release:prepare -DdryRun=true"],
    ),
    Rule(
        "gradle gradlew",
        "",
        _PACKAGE,
        unless="-m",
        when=_gradle_publishes,
        asks=["./gradlew :lib:publish", "gradle publishToSonatype"],
        passes=["./gradlew publishToMavenLocal", "./gradlew build -x publish"],
    ),
    Rule(
        "sbt mill",
        "",
        _PACKAGE,
        when=mentions("publish +publish */publish *publishSigned sonatype*Release ci-release"),
        asks=["sbt clean +publish"],
        passes=["sbt publishLocal"],
    ),
    Rule(
        "mkdocs docusaurus quarto eas fastlane snapcraft",
        "gh-deploy|deploy|publish|submit|update|upload|release|beta|deliver|supply|pilot, ios|android release|beta",
        "publishes a site or an app",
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
    Rule(
        "dput cpan-upload package_cloud ghr",
        "",
        _PACKAGE,
        unless="-s --simulate --version -h",
        asks=["dput ppa:me/a a.changes"],
        passes=["dput -s ppa:me/a a.changes"],
    ),
    Rule(
        "jf jfrog cloudsmith sentry-cli vagrant web-ext",
        "push|publish|sign, rt u|upload|del|delete, releases new|finalize|delete, sourcemaps upload, cloud publish",
        _CHANGE,
        asks=["jf rt upload a.zip libs/", "sentry-cli releases new 1.0"],
        passes=["jf rt download libs/a.zip", "vagrant up"],
    ),
]
