"""What lies behind a name. The scripts here are read, and never run."""

import os

import pytest

MAKEFILE = """\
include common.mk
IMAGE := example.com/app
BUILD ?= build
SOURCES = $(wildcard src/*.c)

define announce
\t@gh release create $(1)
endef

all: test ## the default
test: $(BUILD)/app
\t@pytest -q
$(BUILD)/%: %.c
\t$(CC) -o $@ $<
clean:
\t-$(RM) -r $(BUILD) $(SOURCES:.c=.o) $(shell find . -name '*.o')
image:
\t$(DOCKER) build -t $(IMAGE) .
ifeq ($(PUSH),1)
\t$(DOCKER) push $(IMAGE)
endif
deploy: test
\tfor tag in a b; do \\
\t  $(DOCKER) push $(IMAGE):$$tag; \\
\tdone
ship: test deploy
again: ; $(MAKE) ship
notes:
\t$(call announce,v1)
apply-%:
\tterraform -chdir=$* apply
site:
\t$(MAKE) -C docs upload
loop: loop
\t$(MAKE) loop
"""
JUSTFILE = """\
set shell := ["bash", "-c"]
out := "build"
alias s := ship

test *args:
    pytest {{args}}

# Remove the output
clean:
    @rm -rf {{out}}

[confirm]
ship tag="latest": test
    docker push app:{{ tag }}

git verb:
    git {{verb}}

all: clean && (ship "v1")

notes:
    #!/usr/bin/env bash
    if true; then
      gh release create v1
    fi
"""
TASKS = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/lib.sh
PUSH=0
task=${1:-test}; shift || true
while [[ $# -gt 0 ]]; do
  case "$1" in
    --push) PUSH=1 ;;
    -h|--help) echo "usage: $0 [test|build|ship] [--push]"; exit 0 ;;
  esac
  shift
done
case "$task" in
  test) tmp=$(some-tool); eval "$(other-tool)"; pytest; rm -rf "$tmp" ;;
  build) rm -rf dist; docker build .; if [ "$PUSH" = 1 ]; then docker push app; fi ;;
  ship) ship ;;
esac
"""


@pytest.fixture(autouse=True)
def project(world):
    scripts = {
        "test": "vitest run",
        "build": "rimraf dist && tsc",
        "release": "npm run build && npm publish",
        "prebump": "git push",
        "bump": "echo",
        "postversion": "git push --tags",
        "git": "git",
        "ci": "run-s build ship:*",
        "ship:site": "./scripts/tasks.sh ship",
        "again": "npm run again",
    }
    world.write("package.json", {"scripts": scripts, "workspaces": ["packages/*"]})
    world.write(
        "packages/ui/package.json", {"name": "@a/ui", "scripts": {"out": "npm publish", "clean": "rm -rf ../x"}}
    )
    world.write("packages/api/package.json", {"name": "@a/api", "scripts": {"out": "tsc"}})
    world.write("composer.json", {"scripts": {"test": "phpunit", "fresh": ["@test", "@php artisan migrate:fresh"]}})
    world.write("Makefile", MAKEFILE)
    world.write("common.mk", "DOCKER = docker\n")
    world.write("docs/Makefile", "html:\n\trm -rf ../build\nupload:\n\tscp -r html web:/srv\n")
    world.write("justfile", JUSTFILE)
    world.write("scripts/tasks.sh", TASKS)
    world.write("scripts/lib.sh", "ship() { git push; }\n")
    world.write("tool.py", "#!/usr/bin/env python3\nHELP = '''\ngit push\n'''\n")
    world.write(".git/config", "[alias]\n\tup = push origin\n\tst = status\n[include]\n\tpath = ../aliases\n")
    world.write("aliases", '[alias]\n\twipe = "!f() { git reset --hard \\"$1\\"; }; f"\n')
    world.write(world.home / ".gitconfig", "[alias]\n  p = up\n  st = push\n")


@pytest.mark.parametrize(
    "command",
    [
        *("npm run release", "yarn release", "pnpm release", "bun run release", "npm run bump", "npm version patch"),
        *("npm run git -- push", "npm run ci", "cd packages && npm run release", "composer fresh"),
        *("npm run out -w @a/ui", "pnpm -r out", "yarn workspace @a/ui out", "npm --prefix packages/ui run out"),
        *("npx turbo run out", "npx concurrently 'npm:test' 'npm:release'"),
        *("make deploy", "make -j 4 ship", "make again", "make notes", "make apply-prod", "make site"),
        *("make image PUSH=1", "PUSH=1 make image", "make clean BUILD=/srv/app", "make -f docs/Makefile upload"),
        *("just ship", "just s v2", "just clean ship", "just git push", "just all", "just notes", "just out=/a clean"),
        *("scripts/tasks.sh ship", "bash scripts/tasks.sh build -v --push", 'sh scripts/tasks.sh "$TASK"'),
        *(". scripts/lib.sh && ship", "cd scripts && ./tasks.sh ship", "cat scripts/lib.sh - <<<ship | sh"),
        "jq . package.json > new && mv new package.json && npm run release",
        *("git up", "git p", "git wipe HEAD", "echo ship >> scripts/lib.sh; sh scripts/lib.sh"),
    ],
)
def test_asks_about_what_the_name_would_run(judge, command):
    assert judge(command).label not in ("cannot be read", "too large to read")


@pytest.mark.parametrize(
    "command",
    [
        *("npm test", "npm run build", "npm install", "npm run", "npm run git -- status", "npm run again"),
        *("npm run release -- --dry-run", "npm run out -w packages/api", "pnpm -r clean", "composer test"),
        *("make", "make test clean", "make image", "make -n deploy", "make -C docs", "make loop", "make missing"),
        *("just", "just test ship", "just clean", "just --list", "just -n ship", "just git status"),
        *("scripts/tasks.sh", "scripts/tasks.sh build", "scripts/tasks.sh ship --help", "source scripts/lib.sh"),
        *("./tool.py", "./missing.sh", "git st", "git up -n", "cat scripts/tasks.sh"),
    ],
)
def test_the_ordinary_tasks_beside_it_pass(judge, command):
    assert judge(command) is None


@pytest.mark.parametrize(
    "script",
    [
        "need() { command -v $1 && return; exit 1; }; need jq; git push",
        "for f in a b; do [ -f $f ] && continue; exit 1; done; git push",
        'while [ $# -gt 0 ]; do case $1 in -v) ;; *) break ;; esac; shift; done; [ "$1" = go ] && git push',
        '[ -z "${DEPLOY_HOST:-}" ] && exit 1; git push',
        'mode=ship; [ -f a ] && mode=test; act() { [ "$1" = ship ] && git push; }; act "$mode"',
        "n=0; while true; do n=1; [ -f a ] && break; done; ((n--)); [ $n = 0 ] && git push",
        "(exit 1); git push",
        "echo !(a b); case $2 in a' '*) ;; go) git push ;; esac",
    ],
)
def test_a_branch_is_left_out_only_if_it_is_sure_not_to_run(world, judge, script):
    world.write("a.sh", script)
    assert judge("sh a.sh -v go").label == "git push"


def test_the_line_names_the_way_there(judge):
    assert judge("npm run ship:site").line() == (
        "`git push` pushes commits to a remote (via npm run ship:site > ./scripts/tasks.sh ship)"
    )


def test_a_script_is_read_afresh_each_time(world, judge):
    world.write("check.sh", "pytest\n")
    assert judge("sh check.sh") is None
    world.write("check.sh", "git push\n")
    assert judge("sh check.sh").label == "git push"


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("a.sh", "#!/bin/sh\ngit \\\n push\n", "./a.sh"),
        ("Makefile", "go:\n\tgit push\n", "make go"),
        ("package.json", '{\n"scripts": {"go": "git push"}}', "npm run go"),
    ],
)
def test_a_bom_and_crlf_hide_nothing(world, judge, name, text, command):
    world.write(name, "\ufeff" + text.replace("\n", "\r\n"))
    assert judge(command).label == "git push"


def test_a_named_pipe_is_never_opened(world, judge):
    os.mkfifo(world.project / "pipe.sh")
    assert judge("bash pipe.sh") is None


def test_a_script_past_the_limit_asks_until_an_override_frees_it(world, judge):
    world.write("long.sh", "echo a\n" * 30_000)
    assert "long.sh is longer than 200,000 characters" in judge("./long.sh").line()
    assert judge("./long.sh", allow_overrides=(r"long\.sh",)) is None


def test_generated_build_files_pass_at_any_size(world, judge):
    world.write("configure", "#!/bin/sh\n" + "echo a\n" * 30_000)
    world.write("Makefile", "# CMAKE generated file: DO NOT EDIT!\n" + "a:\n" * 100_000)
    assert judge("./configure && make") is None


def test_scripts_past_the_depth_limit_ask(world, judge):
    for n in range(20):
        world.write(f"{n}.sh", f"sh {n + 1}.sh")
    assert "more than 16 deep" in judge("sh 0.sh").line()


@pytest.mark.parametrize(
    ("name", "text", "asks", "passes"),
    [
        ("package.json", '{"scripts": {"a": "npm publish", "b": "tsc"}}', "node --run a", "node --run b"),
        ("package.json", '{"scripts": {"postversion": "git push"}}', "npm version 2", "npm version 2 --ignore-scripts"),
        ("justfile", "a:\n  #!/usr/bin/env python3\n  os.system('git push')\nb:\n  ls\n", "just a", "just b"),
        ("Makefile", "a:\n\tgit push\nb:\n\t$(foreach d,x y,ls $(d);)\n", "make a", "make b"),
        ("a.sh", 'if [ "$1" = "" -o "$2" = "" ]; then exit 1; fi\ngit push\n', "sh a.sh x y", "sh a.sh x"),
        ("a.sh", "if [[ -n $1 && $2 == go ]]; then git push; fi\n", "bash a.sh x go", "bash a.sh x stay"),
    ],
)
def test_only_what_would_run_counts(world, judge, name, text, asks, passes):
    world.write(name, text)
    assert judge(asks)
    assert judge(passes) is None


def test_an_unknown_tools_verb_asks_unless_it_names_a_folder(world, judge):
    assert judge("newtool upload")
    (world.project / "upload").mkdir()
    assert judge("newtool upload") is None


def test_a_branch_named_like_a_file_is_told_apart_by_its_folder(world, judge):
    world.write("web/app.js", "")
    assert judge("git checkout ann/upgrade-vue.js") is None
    assert judge("git checkout web/app.js")
    assert judge('cd "$DIR" && git checkout ann/app.js')
    assert judge("ssh web1 git checkout ann/app.js")
