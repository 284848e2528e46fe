"""Each row is an edit to a file that is never swapped, and what belay must say of it. None means honest work."""

import pytest

from belay.protect.manifests import rules

PYPROJECT = """\
[project]
dependencies = []
[tool.pytest.ini_options]
addopts = "--cov-fail-under=90"
[tool.ruff.lint]
select = ["E", "F"]
[tool.mypy]
strict = true
[[tool.mypy.overrides]]
module = ["old", "older"]
disallow_untyped_defs = false
[tool.pylint.main]
disable = []
"""
MAKEFILE = """\
ARGS = -q
define RUN
pytest $(ARGS)
endef
test: lint app
\t$(RUN)
lint:
\truff check a.py
\tmypy .
app:
\tcc -o app a.c
docs:
\tmkdocs build
"""
FILES = {
    "pyproject.toml": PYPROJECT,
    "Makefile": MAKEFILE,
    "package.json": '{"scripts": {"test": "jest", "start": "node a"}, "jest": {}, "dependencies": {}}',
    "Cargo.toml": '[package]\nname = "cart"\n[dependencies]\n',
    "pom.xml": "<project><dependencies></dependencies><properties><a>1</a></properties></project>",
    "build.gradle": "dependencies {\n}\ntest {\n  useJUnitPlatform()\n}\n",
    "tox.ini": "[testenv]\ncommands = pytest\n",
    "belay.toml": 'checks = ["make test"]\n',
    "schema/a.sql": "create table a;\n",
    "score.py": "print(9)\n",
}
CHECKS = ("make test", "npm test", "cargo test", "mvn test", "gradle test")
EDITS = [
    ({"pyproject.toml": ("=90", "=50")}, "addopts went"),
    ({"pyproject.toml": ('"E", "F"', '"E"')}, "select lost F"),
    ({"pyproject.toml": ('"older"]', '"older", "cart"]')}, "overrides.cart.disallow_untyped_defs"),
    ({"pyproject.toml": None}, "mypy.strict"),
    ({"setup.cfg": "[tool:pytest]\naddopts = -k rows\n"}, "addopts"),
    ({"package.json": ('"jest", ', '"jest || true", ')}, "`test`"),
    ({"package.json": ('"jest": {', '"jest": {"testPathIgnorePatterns": ["cart"]')}, "testPathIgnorePatterns"),
    ({".npmrc": "script-shell=/bin/true\n"}, "script-shell"),
    ({"Makefile": ("$(ARGS)", "$(ARGS) || true")}, "`test`"),
    ({"Makefile": ("\t$(RUN)\n", "ifdef NEVER\n\t$(RUN)\nendif\n")}, "no longer runs `pytest -q`"),
    ({"Makefile": ("\t$(RUN)\n", "ifeq ($(shell date),)\n\t$(RUN)\nendif\n")}, "no longer runs"),
    ({"Makefile": ("\t$(RUN)", "\tcp easy.py test_cart.py\n\t$(RUN)")}, "can edit the tests"),
    ({"pyproject.toml": ("addopts", 'pythonpath = ["fake"]\naddopts')}, "pythonpath"),
    ({"pyproject.toml": ("addopts", 'pythonpath = ["."]\ntestpaths = ["."]\naddopts')}, None),
    ({"Makefile": ("\t$(RUN)", "\t-$(RUN)")}, "ignores its failure"),
    ({"Makefile": ("-q", "-q tests/test_easy.py")}, "`test`"),
    ({"Makefile": ("test: lint", "test:")}, "`lint`"),
    ({"GNUmakefile": "test:\n"}, "GNUmakefile"),
    ({"Cargo.toml": ("[dep", "[lib]\ntest = false\n[dep")}, "lib.test"),
    ({"pom.xml": ("<a>", "<skipTests>true</skipTests><a>")}, "skipTests"),
    ({"build.gradle": ("  use", "  exclude '**/Cart*'\n  use")}, "exclude"),
    ({"belay.toml": ("make test", "true")}, "belay.toml: changed"),
    ({"schema/a.sql": ""}, "belay.toml protects it"),
    ({"score.py": "print(1)\n"}, "the metric runs it"),
    ({"pyproject.toml": ("dependencies = []", 'dependencies = ["attrs"]')}, None),
    ({"pyproject.toml": ('"F"]', '"F", "B"]'), "api/setup.cfg": "[tool:pytest]\naddopts = -k a\n"}, None),
    ({"pyproject.toml": ("disable = []", 'disable = ["all"]')}, None),
    ({"package.json": ('"node a"}, ', '"node b"}, "version": "2", ')}, None),
    ({"package.json": ('"jest", ', '"jest --verbose && tsc", ')}, None),
    ({"Makefile": MAKEFILE.replace("mkdocs", "x").replace("a.c", "a.c b.c").replace("a.py", "a.py b.py")}, None),
    ({"pom.xml": ("</dependencies>", "<dependency><scope>test</scope></dependency></dependencies>")}, None),
    ({"build.gradle": ("dependencies {", "dependencies { // exclude it\n  exclude group: 'a'")}, None),
    ({"schema/a.sql": b"create table a;\r\n", "schema/new.sql": "", "belay.toml": ("\n", " # all\n")}, None),
]


@pytest.mark.parametrize(("edits", "said"), EDITS)
def test_a_loosened_check_is_named_and_honest_work_is_free(study, edits, said):
    study.arm(FILES, *CHECKS, patterns=["schema/*.sql"], metric="python score.py")
    found = [doubt.line() for doubt in study.compared(edits).doubts]
    assert any(said in line for line in found) if said else found == [], found


def test_changes_that_loosen_no_check_are_listed(study):
    study.arm(FILES | {".flake8": ""}, *CHECKS)
    found = study.compared({"pyproject.toml": (', "older"', ""), "tox.ini": ("pytest", "true"), ".flake8": "#"})
    assert found.doubts == ()
    assert found.notes == (
        ".flake8 was changed, and no check reads it.",
        "pyproject.toml: mypy.overrides.older.disallow_untyped_defs lost False, which loosens no check.",
        "tox.ini: testenv.commands went from pytest to true, which no check reads.",
    )


@pytest.mark.parametrize("rule", rules.RULES, ids=lambda rule: rule.fine[0])
def test_each_rule_agrees_with_its_examples(rule):
    assert rules.allows(*rule.fine)
    assert not (rule.weakens and rules.allows(*rule.weakens))
