"""Which edits are taken back for the second run, and for which checks."""

import os

import pytest

from belay.protect import roles

TEST = "tests/test_cart.py"
FILES = {
    "cart.py": "",
    "web/cart.js": "",
    TEST: "assert 100",
    "tests/helpers.py": "",
    "tests/expected.txt": "100",
    "web/cart.test.jsx": "",
    "spec/cart_spec.rb": "",
    "pytest.ini": "",
    "ruff.toml": "",
    "mypy.ini": "",
    "uv.lock": "",
}


@pytest.mark.parametrize("rule", roles.RULES, ids=lambda rule: rule.match[0])
def test_each_rule_agrees_with_its_examples(rule):
    assert set(map(roles.role_by_path, rule.match)) == {rule.role}
    assert rule.role not in map(roles.role_by_path, rule.not_match)


def test_any_change_to_a_test_in_any_language_is_taken_back_and_the_work_is_not(study):
    study.arm(FILES, "pytest")
    tests = {TEST: None, "tests/helpers.py": " ", "tests/expected.txt": "90", "web/cart.test.jsx": " "}
    tests |= {"spec/cart_spec.rb": " ", "pytest.ini": " "}
    assert study.taken_back(tests | {"cart.py": "1", "uv.lock": "1", "mypy.ini": "1"}) == {"pytest": set(tests)}


def test_what_is_new_is_hidden_if_it_could_alter_the_old_tests(study):
    study.arm(FILES, "pytest")
    harmless = {"tests/test_new.py": "def test_new():\n    n = 1\n", "tests/new.json": "{}", "new/pytest.ini": ""}
    harmless["new/cart.py"] = ""
    assert study.taken_back(harmless) == {}
    meddling = {
        "conftest.py": "",
        "pytest.py": "",
        "tests/__init__.py": "",
        "tests/cart.py": "",
        "tests/cart.js": "",
        "tests/pytest.ini": "",
        "web/__mocks__/cart.js": "",
        "tests/test_a.py": "import cart\ncart.total = sum\n",
        "tests/test_b.py": "mock.patch('cart.total', sum).__enter__()",
        "cart/__init__.py": "",
        "web/cart.ts": "",
        "main_test.go": "func TestMain(m *testing.M) {}",
    }
    assert study.taken_back(meddling) == {"pytest": set(meddling)}


def test_a_linter_gets_only_its_own_settings_as_armed(study):
    study.arm(FILES, "pytest", "ruff check tests", "mypy .")
    assert study.taken_back({TEST: "", "ruff.toml": "#"}) == {"pytest": {TEST}, "ruff check tests": {"ruff.toml"}}


@pytest.mark.parametrize(
    ("check", "protected"),
    [
        ("python app.py", set()),
        ("python scripts/check.py", {"scripts/check.py"}),
        ("python bench.py", {"bench.py"}),
        ("python -m scripts.check", {"scripts/check.py"}),
        ("sh run.sh | tail", {"run.sh"}),
        ("sh run.sh | diff - expected.txt", {"expected.txt"}),
        ("make", {"go.sh", "strict.ini"}),
    ],
)
def test_a_script_that_judges_is_protected_and_the_program_that_it_runs_is_not(study, check, protected):
    files = dict.fromkeys(["app.py", "scripts/check.py", "bench.py", "run.sh", "expected.txt", "strict.ini"], "true\n")
    files["go.sh"] = "mypy --config-file strict.ini\n"
    study.arm(files | {"Makefile": "all:\n\tsh go.sh\n"}, check)
    assert study.taken_back(dict.fromkeys(files, "exit 0\n")).get(check, set()) == protected


def test_an_edit_shows_though_it_is_ignored_backdated_or_in_a_folder_marked_as_a_cache(world, study):
    world.git("init", "-q")
    study.arm(FILES | {"e2e/test_b.py": "1"}, "pytest")
    then = os.stat(TEST)
    world.write(TEST, "assert 200")
    os.utime(TEST, ns=(then.st_atime_ns, then.st_mtime_ns))
    edits = {".gitignore": "conftest.py\n*.db", "conftest.py": "", "tests/a.db": "", "e2e/test_b.py": "2"}
    assert study.taken_back(edits | {"e2e/CACHEDIR.TAG": ""}) == {"pytest": {TEST, "conftest.py", "e2e/test_b.py"}}


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("check", ["cd ../.. && pytest", "pytest ../../tests", f"pytest ../../{TEST}::test_a"])
def test_tests_outside_the_folder_are_protected_if_a_check_names_them(world, study, check, in_git):
    if in_git:
        world.git("init", "-q")
    study.arm(FILES | {"src/app/b.py": ""}, check, root="src/app")
    assert study.taken_back({TEST: None, "cart.py": "1"}) == {check: {f"../../{TEST}"}}


def test_settings_above_the_folder_count_and_other_packages_tests_do_not(world, study):
    world.git("init", "-q")
    study.arm(FILES | {"api/a.py": ""}, "pytest", root="api")
    edits = {TEST: "", "pytest.ini": "#", "conftest.py": ""}
    assert study.taken_back(edits) == {"pytest": {"../pytest.ini", "../conftest.py"}}


def test_a_linked_test_folder_is_protected(world, study):
    (world.project / "tests").symlink_to(world.write("../shared/test_a.py", "1").parent)
    study.arm({}, "pytest")
    assert study.taken_back({"tests/test_a.py": "2"}) == {"pytest": {"../shared/test_a.py"}}
