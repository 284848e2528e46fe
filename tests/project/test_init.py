"""`belay init`."""

import json

import pytest

from belay.project.detect import choice

WORKFLOW = ".github/workflows/ci.yml"


def workflow(*steps, on="[push]", job="test"):
    """A workflow of one job. A step is its shell code, or the whole mapping."""
    steps = [step if isinstance(step, dict) else {"run": step} for step in steps]
    return f"on: {on}\njobs:\n  {job}:\n    steps: {json.dumps(steps)}\n"


def scripts(**named):
    return {"scripts": {name.replace("_", ":"): code for name, code in named.items()}}


def choose(world, files):
    world.git("init", "-q")
    for name, content in files.items():
        world.write(name, content)
    chosen = choice.choose(world.project)
    return [check.command for check in chosen.checks], dict(chosen.left_out)


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (
            {"uv.lock": "", "tests/test_a.py": "", "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n"},
            ["uv run pytest -q", "uv run ruff check", "uv run mypy ."],
        ),
        ({".pre-commit-config.yaml": "id: ruff", "pyproject.toml": "[tool.pytest]\n[tool.ruff]"}, ["pytest -q"]),
        (
            {"uv.lock": "", "pytest.ini": "", "pyproject.toml": '[dependency-groups]\ntest = ["pytest>=8"]'},
            ["uv run --group test pytest -q"],
        ),
        ({"mix.exs": "", "test/vendored/library/test_it.py": ""}, ["mix test"]),
        ({"ruff.toml": "fix = true"}, ["ruff check --no-fix"]),
        ({"manage.py": "", "shop/tests/test_cart.py": ""}, ["python3 manage.py test"]),
        ({"manage.py": "", "pytest.ini": ""}, ["pytest -q"]),
        ({"pnpm-lock.yaml": "", "package.json": scripts(test="a", lint="b")}, ["pnpm test", "pnpm run lint"]),
        ({"package.json": scripts(test="echo no test specified")}, []),
        ({"package.json": scripts(test="react-scripts test")}, ["CI=true npm test"]),
        ({"package.json": scripts(test="jest --watchAll", test_ci="jest")}, ["npm run test:ci"]),
        (
            {"package.json": scripts(test="vitest watch") | {"devDependencies": {"vitest": "3"}}},
            ["npx --no-install vitest run"],
        ),
        ({"package.json": scripts(test="jest", lint="eslint . --fix")}, ["npm test"]),
        ({"package.json": scripts(test="eslint . && jest", lint="eslint .")}, ["npm test"]),
        (
            {"package.json": {"workspaces": ["packages/*"]}, "packages/a/package.json": scripts(test="jest")},
            ["npm test --workspaces --if-present"],
        ),
        (
            {"api/go.mod": "", "web/package.json": scripts(test="jest"), "examples/Cargo.toml": "[package]"},
            ["cd web && npm test", "cd api && go test ./...", "cd api && go vet ./..."],
        ),
        ({"go.mod": "", "Makefile": "test:\n\tgo test\n"}, ["make test", "go vet ./..."]),
        ({"go.work": "use (\n\t./a\n\t./b\n)\n"}, ["go test ./a/... ./b/...", "go vet ./a/... ./b/..."]),
        ({"Cargo.toml": "[package]", "pom.xml": ""}, ["cargo test", "mvn -B test"]),
        ({"Gemfile": "", ".rspec": ""}, ["bundle exec rspec"]),
        ({"Gemfile": "", "bin/rails": ""}, ["bin/rails test"]),
        ({"composer.json": {}, "phpunit.xml.dist": ""}, ["vendor/bin/phpunit"]),
        ({"mix.exs": ""}, ["mix test"]),
        ({"My App.sln": ""}, ["dotnet test 'My App.sln'"]),
        (
            {"CMakeLists.txt": 'option(X_BUILD_TESTS "" OFF)\nenable_testing()'},
            [
                "cmake -S . -B build -DX_BUILD_TESTS=ON && cmake --build build"
                " && ctest --test-dir build --output-on-failure --no-tests=error"
            ],
        ),
    ],
)
def test_without_ci_the_projects_files_give_its_commands(world, files, commands):
    assert choose(world, files)[0] == commands


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (
            {
                WORKFLOW: workflow(
                    "pip install .\npytest -m 'not slow' \\\n  tests | tee log", "mypy shop && black --check ."
                ),
                "pytest.ini": "",
                ".venv/pyvenv.cfg": "",
            },
            [".venv/bin/pytest -m 'not slow' tests", ".venv/bin/black --check .", ".venv/bin/mypy shop"],
        ),
        (
            {
                WORKFLOW: workflow("npm ci", "npm run build", "npm run test:windows", "npm run test:ci"),
                "package.json": scripts(build="x", test="jest", test_ci="jest --ci", test_windows="jest win"),
            },
            ["npm run build", "npm run test:ci"],
        ),
        (
            {
                WORKFLOW: workflow(
                    {
                        "run": "python manage.py test",
                        "working-directory": "api",
                        "env": {"DJANGO_SETTINGS_MODULE": "api.ci", "DATABASE_URL": "postgres://ci"},
                    }
                ),
                "api/manage.py": "",
            },
            ["cd api && DJANGO_SETTINGS_MODULE=api.ci python3 manage.py test"],
        ),
        ({WORKFLOW: workflow("cargo test"), "Cargo.toml": "[package]\n[workspace]"}, ["cargo test --workspace"]),
        ({WORKFLOW: workflow("dotnet test --no-build -c Release")}, ["dotnet test -c Release"]),
        ({".gitlab-ci.yml": "unit:\n  script:\n    - !reference [.a, script]\n    - mix test\n"}, ["mix test"]),
        ({".circleci/config.yml": "jobs:\n  a:\n    steps:\n      - run: {command: rake spec}\n"}, ["rake spec"]),
        ({WORKFLOW: workflow("npm install"), "package.json": scripts(prepare="tsc")}, []),
        (
            {WORKFLOW: workflow("npm run test:unit"), "package.json": scripts(test="jest", test_unit="jest unit")},
            ["npm test"],
        ),
        ({WORKFLOW: workflow("yarn test"), "package.json": scripts(test="jest")}, ["npm test"]),
        ({WORKFLOW: workflow("go test ./..."), "Makefile": "lint:\n\tgolint\n"}, ["go test ./..."]),
        ({WORKFLOW: workflow("tox"), "pytest.ini": "", "mypy.ini": ""}, ["pytest -q"]),
        ({WORKFLOW: workflow("pytest", on="[schedule]")}, []),
        ({WORKFLOW: workflow("pytest", job="release")}, []),
        ({WORKFLOW: workflow("mypy . || true", {"run": "pylint x", "continue-on-error": True})}, []),
    ],
)
def test_what_ci_runs_comes_first(world, files, commands):
    assert choose(world, files)[0] == commands


@pytest.mark.parametrize(
    ("step", "why"),
    [
        ("pytest --splits ${{ matrix.n }}", "only CI has"),
        ("ruff format .", "rewrites files"),
        ("uvx tox -e py", "environments of its own"),
        ("npx playwright test", "in a browser"),
        ("docker compose run app pytest", "containers"),
        ("./Build.ps1", "PowerShell"),
        ("make ship", "the gate would stop it"),
    ],
)
def test_what_a_loop_cannot_use_is_left_out_with_the_reason(world, step, why):
    files = {WORKFLOW: workflow(step), "Makefile": "ship:\n\tpytest\n\tgit push\n", "pytest.ini": ""}
    checks, left_out = choose(world, files | {"Build.ps1": "dotnet test\n"})
    [reason] = left_out.values()
    assert (checks, why in reason) == (["pytest -q"], True)


@pytest.mark.parametrize(
    "content",
    [
        b"\xff\x00{",
        "[" * 5000,
        "on: push\njobs: [1]",
        'on: push\njobs:\n  a:\n    steps: [1, {run: [2]}, {run: pytest, working-directory: "\\0"}]\n    env: 3',
        "a: &a [x, x]\n"
        + "".join(f"{'a' * (n + 1)}: &{'a' * (n + 1)} [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 60)),
    ],
    ids=range(5),
)
def test_broken_files_hide_no_other_check(world, content):
    broken = dict.fromkeys([WORKFLOW, ".gitlab-ci.yml", "package.json", "composer.json", "Makefile"], content)
    assert choose(world, broken | {"mix.exs": ""})[0] == ["mix test"]


def test_a_file_that_does_not_parse_is_named(world):
    files = {WORKFLOW: "on: push\njobs:\n\ttest:", ".travis.yml": "# none", "package.json": '{"scripts": {},}'}
    assert choose(world, files)[1] == {WORKFLOW: "it is not valid YAML", "package.json": "it is not valid JSON"}


def test_init_says_where_each_check_is_from_and_what_it_left_out(world):
    world.write(WORKFLOW, workflow("mix test", "mix format"))
    assert world.belay("init", PATH="/nowhere").stdout.splitlines() == [
        "Wrote belay.toml with 1 check:",
        "  + mix test  (from .github/workflows/ci.yml)",
        "Left out:",
        "  - mix format  (it rewrites files)",
        "Nothing was run. Before you arm a loop, put these on your PATH or remove their checks: mix",
    ]


def test_init_again_keeps_edits_removals_and_line_ends(world):
    world.write("go.mod", "")
    assert world.json("init")["checks"] == ["go test ./...", "go vet ./..."]
    path = world.project / "belay.toml"
    edited = path.read_text().replace('"go vet ./...",', '"true",  # mine', 1).replace("\n", "\r\n").encode()
    path.write_bytes(edited)
    assert "up to date" in world.belay("init").stdout
    assert path.read_bytes() == edited
    world.write("Cargo.toml", "[package]")
    assert world.json("init")["checks"] == ["go test ./...", "true", "cargo test"]
    assert b'"true",  # mine\r\n' in path.read_bytes()
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")


def test_the_users_own_version_of_a_check_gets_no_twin(world):
    world.write("belay.toml", 'checks = ["cd web && npx jest unit", "pytest tests/unit"]')
    world.write("web/package.json", scripts(test="jest"))
    world.write(WORKFLOW, workflow('uv run pytest -k "not slow"', 'mypy "my app"'))
    assert world.json("init")["added"] == ['mypy "my app"']
    world.write("belay.toml", (world.project / "belay.toml").read_text().replace(', "mypy \\"my app\\""', "", 1))
    assert world.json("init")["checks"] == ["cd web && npx jest unit", "pytest tests/unit"]
