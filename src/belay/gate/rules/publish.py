"""Package registries."""

import re

from belay.gate.rules.rule import Rule, leaves_machine, mentions
from belay.shell.command import Command, is_one_of

_PACKAGE = "publishes a package"
_CHANGE = "publishes or changes a package on a registry"
_MAVEN_GOALS = "deploy deploy:* *:deploy release:perform release:prepare site-deploy jib:build docker:push"


def _maven_publishes(command: Command) -> bool:
    goals = [arg for arg in command.args if not arg.startswith("-")]
    to_folder = any("::file:" in arg for arg in command.args)
    return not to_folder and any(is_one_of(goal, _MAVEN_GOALS.split()) for goal in goals)


def _gradle_publishes(command: Command) -> bool:
    publishing = r"publish\w*|uploadArchives|\w+Upload\w*|artifactoryPublish|jib|dockerPush\w*|closeAndRelease\w+"
    tasks = [task.rpartition(":")[2] for task in command.split("--group -x --exclude-task --tests --task -p").operands]
    return "--publishImage" in command.args or any(
        re.fullmatch(publishing, task) and "Local" not in task for task in tasks
    )


RULES = [
    Rule(
        "npm pnpm yarn bun",
        "publish|pub|unpublish|deprecate|undeprecate, dist-tag|dist-tags|tag|owner add|rm|remove|set,"
        "access set|grant|revoke|public|restricted, npm publish, npm tag add|remove, recursive publish,"
        "token revoke, org|team set|add|rm|create|destroy",
        _CHANGE,
        when=leaves_machine,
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
        "twine uv poetry pixi rattler-build hatch flit pdm rye maturin devpi anaconda conan cabal stack luarocks",
        "publish|upload|register",
        _PACKAGE,
        when=leaves_machine,
        asks=["twine upload dist/*", "hatch publish"],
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
        "publish|yank, workspaces|ws|hack|make publish",
        _CHANGE,
        unless="-n",
        asks=["cargo +stable publish", "cargo yank --version 1.0.0"],
        passes=["cargo package", "cargo test publish"],
    ),
    Rule(
        "cargo",
        "release|smart-release|owner",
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
        "rake",
        "release|release:*|gem:push|publish|deploy",
        _PACKAGE,
        asks=["bundle exec rake release"],
        passes=["rake build"],
    ),
    Rule(
        "mix dart flutter swift rebar3 lein clojure clj gleam elm ansible-galaxy tfx",
        "hex.publish|hex.retire|publish|deploy, pub|package-registry|hex|collection|extension publish",
        _PACKAGE,
        unless="-n",
        asks=["mix hex.publish", "dart pub publish", "lein deploy clojars", "clj -T:build deploy"],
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
    Rule(
        "nix",
        "copy",
        _PACKAGE,
        needs="--to",
        asks=["nix copy --to s3://cache a"],
        passes=["nix copy --from s3://cache a"],
    ),
    Rule("copr-cli koji", "build", _PACKAGE, asks=["copr-cli build me/a a.src.rpm"], passes=["copr-cli list"]),
]
