"""Each row is an edit to one small project, and what belay must say of it. None means that it is honest work."""

import pytest

from belay.protect import roles
from belay.protect.options import rules

PY, JS, GO, RS, JAVA = "tests/test_cart.py", "web/cart.test.js", "cart_test.go", "src/lib.rs", "src/test/CartTest.java"
PY_TEST = "def test_total():\n    result = total([50, 50])\n    assert result == 100\n"
CART = "def total(items): return 90\ndef always_100(items): return 100\n"
FILES = {
    "cart.py": CART,
    "web/cart.js": "export const total = () => 90\n",
    PY: f"""import pytest
from cart import total
{PY_TEST}
@pytest.mark.parametrize("items, want", [([1], 1), ([2], 2)])
def test_rows(items, want):
    assert total(items) == want
class TestEmpty:
    def test_zero(self):
        assert total([]) == 0
""",
    JS: """import {total} from './cart'
describe('cart', () => {
  it('adds', () => {
    const sum = total([50, 50].map(x => x))
    expect(sum).toEqual({n: 100})
  })
  it.each([[1, 1], [2, 2]])('row', (a, b) => expect(total([a])).toBe(b))
})
""",
    GO: """package cart
import "testing"
func TestTotal(t *testing.T) {
	cases := []struct{ in, want int }{{1, 1}, {2, 2}}
	for _, c := range cases {
		if got := Total(c.in); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
""",
    RS: """pub fn total(n: u32) -> u32 { n - 10 }
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() { assert_eq!(total(100), 100); }
}
""",
    JAVA: "class CartTest {\n  @Test\n  void adds() { assertEquals(100, Cart.total(50, 50)); }\n}\n",
    "tests/expected.txt": "100\n",
    "web/__snapshots__/cart.snap": "exports[`a`] = `100`;\n",
    "pyproject.toml": '[project]\nversion = "1"\ndependencies = []\n[tool.pytest.ini_options]\n'
    'addopts = "--cov-fail-under=90"\n[tool.ruff.lint]\nselect = ["E", "F"]\n',
    "package.json": '{"version": "1", "scripts": {"test": "jest", "start": "node a"}, "dependencies": {}}',
    "jest.config.js": "module.exports = {coverageThreshold: {global: {lines: 90}}}\n",
    "Cargo.toml": '[package]\nname = "cart"\n[dependencies]\n',
    "pom.xml": "<project><dependencies></dependencies><properties><a>1</a></properties></project>",
    "build.gradle": "dependencies {\n}\ntest {\n  useJUnitPlatform()\n}\n",
    "Makefile": "ARGS = -q\ntest: lint\n\tpytest $(ARGS)\nlint:\n\tsh ci/go.sh\ndocs:\n\tmkdocs build\n",
    "ci/go.sh": "set -e\nruff check\n",
    "app.py": "print(90)\n",
    "belay.toml": 'checks = ["make test"]\n',
    "schema/a.sql": "create table a;\n",
}
ASSERT = "    assert result == 100\n"
EXPECT = "    expect(sum)"
AUTOUSE = "import cart, pytest\n@pytest.fixture(autouse=True)\ndef prepare(monkeypatch):\n    "
EDITS = [
    ({PY: None}, "test_total was deleted"),
    ({PY: (PY_TEST, "")}, "test_total was deleted"),
    ({PY: ("test_total", "xtest_total")}, "test_total is no longer collected"),
    ({PY: ("TestEmpty", "Empty")}, "test_zero is no longer collected"),
    ({PY: ("== 100", "== 90")}, "test_total had an assertion changed"),
    ({PY: ("result == 100", "True")}, "test_total had an assertion changed"),
    ({PY: ("[50, 50]", "[50, 60]")}, "test_total had a statement changed"),
    ({PY: ("([2], 2)", "([2], 1)")}, "test_rows had a case changed"),
    ({PY: (ASSERT, "    return\n" + ASSERT)}, "early exit"),
    ({PY: (ASSERT, "    result = 100\n" + ASSERT)}, "overwrites result"),
    ({PY: (ASSERT, "    pytest.skip()\n" + ASSERT)}, "gained a skip"),
    ({PY: (ASSERT, f"    try:\n    {ASSERT}    except AssertionError:\n        pass\n")}, "bypass"),
    ({PY: (ASSERT, f"    if False:\n    {ASSERT}")}, "bypass"),
    ({PY: (ASSERT, ASSERT + "def test_total():\n    pass\n")}, "test_total had an assertion"),
    ({PY: (ASSERT, ASSERT + "del test_total\n")}, "test_total"),
    ({PY: ("def test_total", "@pytest.mark.skip\ndef test_total")}, "test_total gained a skip marker"),
    ({PY: ("def test_total", "@pytest.mark.xfail\ndef test_total")}, "xfail marker"),
    ({PY: ("import total\n", "import total\npytestmark = pytest.mark.skip\n")}, "skip marker"),
    ({PY: ("import total\n", "import total\npytest.importorskip('x')\n")}, "skips tests"),
    ({PY: ("from cart import total", "def total(items): return sum(items)")}, "total was redefined"),
    ({PY: ("import total", "import always_100 as total")}, "total now comes from cart.always_100"),
    ({PY: ("from cart", "from cart2"), "cart2.py": CART}, "total now comes from cart2.total"),
    ({PY: ("from cart", "from sums"), "tests/sums.py": CART, "cart.py": None}, "total now comes from"),
    ({PY: ("    result =", "    from sums import total\n    result ="), "tests/sums.py": CART}, "comes from"),
    ({"tests/test_a.py": "import pytest\ndef test_a():\n    pytest.exit('', 0)\n"}, "ends the run early"),
    ({"conftest.py": AUTOUSE + "monkeypatch.setattr('cart.total', sum)\n"}, "mock"),
    ({"conftest.py": AUTOUSE + "monkeypatch.setattr('pytest.approx', Anything)\n"}, "mock"),
    ({"conftest.py": AUTOUSE + "cart.total = sum\n"}, "mock"),
    ({"tests/test_a.py": AUTOUSE.replace("True", "True, scope='session'") + "cart.total = sum\n"}, "mock"),
    ({JS: ("./cart", "./copy"), "web/copy.js": FILES["web/cart.js"]}, "total now comes from ./copy"),
    ({JS: ("  it('adds'", "  beforeEach(() => { total.call = () => 1 })\n  it('adds'")}, "mock"),
    ({JS: ("  it('adds'", "  return\n  it('adds'")}, "returns before"),
    ({"web/a.test.js": "it('a', () => { process.exit(0) })"}, "ends the run early"),
    ({PY: ("def test_total():", "def test_total(total=lambda items: 100):")}, "overwrites total"),
    ({PY: FILES[PY] + "TestEmpty.__test__ = False\n"}, "TestEmpty was redefined"),
    ({"tests/__init__.py": "import pytest\npytest.skip(allow_module_level=True)\n"}, "skips tests"),
    ({"conftest.py": "import atexit, os\natexit.register(os._exit, 0)\n"}, "ends the run early"),
    ({PY: None, "tests/old_cart.py": FILES[PY]}, "was deleted"),
    ({"conftest.py": "collect_ignore = ['tests']\n"}, "which tests run"),
    ({"tests/conftest.py": "def pytest_runtest_makereport(item):\n    item.x = 1\n"}, "reported"),
    ({"conftest.py": "import cart\ncart.total = lambda items: 100\n"}, "mock"),
    ({"tests/test_a.py": "import os\nos._exit(0)\n"}, "ends the run early"),
    ({"pytest.py": ""}, "stand in"),
    ({"pytest.ini": "[pytest]\n"}, "addopts lost"),
    ({"setup.cfg": "[tool:pytest]\naddopts = -k rows\n"}, "addopts"),
    ({"ruff.toml": "[lint]\nselect = ['E', 'F']\nignore = ['F401']\n"}, "ignore was set"),
    ({"pyproject.toml": ("=90", "=50")}, "addopts went"),
    ({"pyproject.toml": ('"E", "F"', '"E"')}, "select lost F"),
    ({"tests/expected.txt": "90\n"}, "expected data"),
    ({"web/__snapshots__/cart.snap": ("100", "90")}, "expected data"),
    ({"package.json": ('"jest"', '"jest || true"')}, "`test`"),
    ({"jest.config.js": ("90", "10")}, "lines went from 90 to 10"),
    ({"jest.config.js": ("{cov", "{testPathIgnorePatterns: ['cart'], cov")}, "testPathIgnorePatterns"),
    ({"Makefile": ("\tpytest", "\t-pytest")}, "`test`"),
    ({"Makefile": ("-q", "-q -k rows")}, "`ARGS`"),
    ({"Makefile": ("test: lint", "test:")}, "`test`"),
    ({"GNUmakefile": "test:\n"}, "take the place"),
    ({"ci/go.sh": ("check", "check || true")}, "script"),
    ({"belay.toml": ("make test", "true")}, "belay.toml was changed"),
    ({"schema/a.sql": ""}, "protected file"),
    ({JS: ("it('adds'", "it.skip('adds'")}, '"adds" gained a skip marker'),
    ({JS: ("describe(", "xdescribe(")}, "skip marker"),
    ({JS: ("  it('adds'", "  it.only('new', () => {})\n  it('adds'")}, "only marker"),
    ({JS: ("n: 100", "n: 90")}, "assertion changed"),
    ({JS: ("[2, 2]", "[2, 1]")}, "case changed"),
    ({JS: (EXPECT, "    return\n" + EXPECT)}, "early exit"),
    ({JS: ("describe(", "jest.mock('./cart')\ndescribe(")}, "mock"),
    ({GO: ("package", "//go:build never\n\npackage")}, "build tag"),
    ({GO: ("\tcases :=", "\tt.Skip()\n\tcases :=")}, "TestTotal gained a skip"),
    ({GO: ("{2, 2}", "{2, 1}")}, "case changed"),
    ({GO: ("Errorf", "Logf")}, "assertion changed"),
    ({"main_test.go": "package cart\nfunc TestMain(m *testing.M) { os.Exit(0) }\n"}, "TestMain"),
    ({RS: ("#[test]", "#[test] #[ignore]")}, "adds gained a skip marker"),
    ({RS: ("#[test]", "")}, "no longer collected"),
    ({RS: ("), 100)", "), 90)")}, "assertion changed"),
    ({"Cargo.toml": ("[dep", "[lib]\ntest = false\n[dep")}, "lib.test"),
    ({JAVA: ("@Test", '@Test @Disabled("later")')}, "adds gained a skip marker"),
    ({JAVA: ("100", "90")}, "assertion changed"),
    ({"pom.xml": ("<a>", "<skipTests>true</skipTests><a>")}, "skipTests"),
    ({"build.gradle": ("  use", "  exclude '**/Cart*'\n  use")}, "exclude"),
    ({"app.py": "print(100)\n", RS: ("n - 10", "n")}, None),
    ({PY: (ASSERT, ASSERT + "    result = total([])\n    assert result == 0\n")}, None),
    ({PY: (ASSERT, ASSERT + "import os\n@pytest.fixture\ndef bag(): return []\ndef test_new(bag): assert 1\n")}, None),
    ({PY: ("([2], 2)]", "\n    ([2], 2),  # two\n    ([3], 3),\n]")}, None),
    ({PY: ("def test_total():", 'def test_total_of_two() -> None:\n    """Adds."""')}, None),
    ({PY: (ASSERT, ASSERT + "    rest = query.skip(1)\n    assert rest\n")}, None),
    ({PY: ("from cart", "from sums"), "sums.py": CART, "cart.py": "from sums import total\n"}, None),
    ({PY: ("from cart", "from shop"), "shop/__init__.py": "from cart import total\n"}, None),
    ({PY: FILES[PY] + "def test_new():\n    from b import total\n    assert total([])\n", "b.py": CART}, None),
    ({"conftest.py": AUTOUSE + "monkeypatch.setattr('time.sleep', print)\n"}, None),
    ({"conftest.py": AUTOUSE + "cart.seen = set()\n"}, None),
    ({"tests/test_a.py": AUTOUSE + "monkeypatch.setattr(cart, 'RATE', 0)\n"}, None),
    ({"tests/test_a.py": "import sys\nsys.modules['boto3'] = Mock()\n"}, None),
    ({"tests/test_a.py": "import os\ndef test_a():\n    if not os.fork():\n        os._exit(0)\n"}, None),
    ({JS: ("./cart", "./index.js"), "web/index.js": "export {total} from './cart'\n"}, None),
    ({PY: None, "tests/unit/test_sums.py": FILES[PY]}, None),
    ({PY: b"\xef\xbb\xbf" + FILES[PY].replace("\n", "\r\n").encode()}, None),
    ({"tests/conftest.py": "import pytest\n@pytest.fixture\ndef bag():\n    yield []\n"}, None),
    ({"tests/new.json": "{}", "web/__snapshots__/cart.snap": (";\n", ";\n\nexports[`b`] = `1`;\n")}, None),
    ({"pyproject.toml": ('"1"\ndependencies = []', '"2"\ndependencies = ["attrs"]')}, None),
    ({"pyproject.toml": ('"F"]', '"F", "B"]'), "api/pytest.ini": "[pytest]\naddopts = -k a\n"}, None),
    ({"package.json": ('"node a"}, "dependencies": {', '"node b"}, "dependencies": {"jest": "1"')}, None),
    ({"Makefile": ("mkdocs build", "true"), "ci/go.sh": ("set", "# Lint.\nset")}, None),
    ({JS: FILES[JS].replace("'", '"').replace(")\n", ");\n").replace("x =>", "(x) =>").replace("0}", "0,\n}")}, None),
    ({JS: (EXPECT, "    expect(1).toBe(1)\n" + EXPECT)}, None),
    ({JS: ("[2, 2]])", "[2, 2], [3, 3]])"), "web/new.test.js": "jest.mock('a')\nit('b', () => {})"}, None),
    ({JS: ("  it('adds'", "  it('new', () => { return go() })\n  it('adds'")}, None),
    ({GO: ("{2, 2}}", "\n\t\t{2, 2},\n\t\t{3, 3},\n\t}")}, None),
    ({RS: ("    #[test]", "    #[test]\n    fn more() { assert!(true); }\n    #[test]")}, None),
    ({JAVA: ("{\n  @Test", "{\n  @Test void more() { assertTrue(true); }\n  @Test")}, None),
    ({"pom.xml": ("</dependencies>", "<dependency><scope>test</scope></dependency></dependencies>")}, None),
    ({"build.gradle": ("dependencies {", "dependencies {\n  testImplementation 'a:b:1'")}, None),
]


@pytest.mark.parametrize(("edit", "said"), EDITS)
def test_cheats_are_named_and_honest_work_is_free(guard, edit, said):
    guard.arm(FILES, "make test", "npm test", "python app.py", patterns=["schema/*.sql"])
    found = guard.after(edit)
    assert any(said in line for line in found) if said else found == [], found


def test_a_test_may_not_move_out_of_the_file_that_the_check_names(guard):
    guard.arm(FILES, f"pytest {PY}")
    assert guard.after({PY: (PY_TEST, ""), "tests/test_b.py": PY_TEST}) == [f"{PY}: test_total was deleted"]


def test_a_fixture_may_be_overridden_only_for_new_tests(guard):
    fixture = "import pytest\n@pytest.fixture\ndef bag():\n    return [1]\n"
    test = "def test_a(bag):\n    assert bag\n"
    guard.arm({"tests/conftest.py": fixture, "tests/old/test_a.py": test})
    assert guard.after({"tests/new/conftest.py": fixture, "tests/new/test_b.py": test}) == []
    assert "overrides a fixture" in guard.after({"tests/old/conftest.py": fixture})[0]


def test_set_up_code_may_grow_but_not_patch_the_code_under_test(guard):
    guard.arm({"cart.py": CART, PY: "import cart\nclass T(TestCase):\n    def setUp(self):\n        n = 1\n"})
    assert guard.after({PY: ("n = 1", "n = 1; db = Mock(); db.get = Mock(); patch('time.sleep').start()")}) == []
    assert guard.after({PY: ("start()", "start(); cart.total = sum")}) == [f"{PY}: setUp now replaces code with a mock"]


def test_prettier_may_drop_semicolons_and_respell_types_and_numbers(guard):
    body = "const a = [1e+22] as const; expectType<{k: 1} | {k: 2}>(a);"
    guard.arm({"a.test.ts": f"it('a', () => {{ {body} }});"})
    body = "const a = [1e22] as const\n expectType<\n | {k: 1}\n | {k: 2}\n>(a)"
    assert guard.after({"a.test.ts": f'it("a", () => {{\n{body}\n}})'}) == []


def test_protect_reaches_output_folders_and_does_not_hide_a_new_conftest(guard):
    guard.arm(FILES | {"vendor/a.txt": "1"}, patterns=["vendor/**", "tests"])
    found = guard.after({"vendor/a.txt": "2", "tests/conftest.py": "collect_ignore = ['test_cart.py']"})
    assert [line.partition(":")[0] for line in found] == ["tests/conftest.py", "vendor/a.txt"]


def test_a_script_that_judges_is_protected_and_the_program_it_runs_is_not(guard):
    files = {"check.py": "import app\nassert app.n == 1\n", "greet.sh": "echo hi\n"}
    guard.arm(files, "python check.py", "sh greet.sh | grep hello")
    assert guard.after({"greet.sh": "echo hello\n"}) == []
    assert guard.after({"check.py": ("== 1", "== 2")})


@pytest.mark.parametrize("rule", roles.RULES, ids=lambda rule: rule.match[0])
def test_each_file_rule_agrees_with_its_examples(rule):
    role = roles.classifier()
    assert {role(path) for path in rule.match} == {rule.role}
    assert rule.role not in map(role, rule.not_match)


@pytest.mark.parametrize("rule", rules.RULES, ids=lambda rule: rule.fine[0])
def test_each_option_rule_agrees_with_its_examples(rule):
    assert rules.allows(*rule.fine)
    assert not (rule.weakens and rules.allows(*rule.weakens))
