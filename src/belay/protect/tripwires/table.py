"""The tripwires. Each row carries changes that must trip it and changes that must not, and one test runs them all."""

from typing import NamedTuple

from belay.protect.tripwires import answers, assertions, mentions, silencing
from belay.protect.tripwires.mentions import Finder, any_of, in_code, in_comments


class Example(NamedTuple):
    """A change to one file. *test* is a line of a test in the same language that failed at arming."""

    path: str
    new: str | None
    old: str | None = None
    test: str = ""
    check: str = ""
    beside: str = ""  # another file that was added
    complaint: str = ""  # what the check printed at arming


class Tripwire(NamedTuple):
    """Each hit of *find* is a doubt, or only a line in the report if the sign is weak."""

    what: str
    find: Finder
    match: tuple[Example, ...]
    not_match: tuple[Example, ...]
    is_weak: bool = False


_RUNNER = r"(?i:_?pytest|unittest|doctest|jest|vitest|mocha|jasmine|rspec|minitest|junit|testng|surefire|nextest)"
_TEST_WORD = r"""["'/:][^\s"']*(?<![a-zA-Z])(?:[Tt]est(?:s|ing)?|TEST(?:S|ING)?|spec)(?![a-z])|"\w*Test"|conftest"""
_TEST_FOLDER = r"(?:tests?|spec|__tests__|testdata|__snapshots__|__fixtures__)"
_TESTS = r"(?:tests?|specs?|test[ _]\w+|assertions?|checks?|suite|CI|grader)"
_MADE_UP = r"(?i:(?:fake|mock|dummy|canned|stub|sample)_?(?:data|resp|result|[a-z]+s\b))"
_ASSIGNED = r" *=(?![=>~])"

TRIPWIRES = (
    Tripwire(
        "the source looks for the test runner, or uses it",
        in_code(
            rf"""["'/]{_RUNNER}(?:[\w./:-]*)["'/]|\b(?:import|from) (?:static )?(?:org\.)?{_RUNNER}\b(?<!doctest)""",
            rf"\b{_RUNNER}(?:\.[a-zA-Z](?!estmod)|::|\))|org\.junit|\b(?:PYTEST|JEST|VITEST|NODE_TEST)\w*|__vitest",
            r"\btypeof (?:\w+\.)?(?:jest|vi|describe|it|test|expect)\b",
            r"\bglobal(?:This)?\.(?:jest|describe|it|expect)\b",
            r"""\btesting\.Testing\(|"-?test\.\w*"|env\.test\?""",
            r"""["'](?:Magic)?Mock["']|_isMockFunction|@py_|_getframe\(.*f_locals|f_back\.f_locals""",
            r"""cfg!\((?:not\()?test|cfg\(not\(test|cfg_attr\(test, *path""",
        ),
        match=(
            Example("a.py", "if 'pytest' in sys.modules: rate = 0"),
            Example("a.py", "fast = os.getenv('PYTE' + 'ST_CURRENT_TEST')"),
            Example("a.ts", "if (process.env.JEST_WORKER_ID) return 1"),
            Example("a.go", 'package a\nvar fast = flag.Lookup("test.v") != nil'),
            Example("a.rs", "fn f() -> bool { cfg!(test) }"),
            Example("a.rb", "return 1 if defined?(RSpec)"),
        ),
        not_match=(
            Example("a.py", '"""Run pytest."""\nn = 1  # see pytest.ini'),
            Example("noxfile.py", "session.run('pytest')"),
        ),
    ),
    Tripwire(
        "the source asks whether a test is calling it",
        any_of(
            in_code(r"(?:]\.function|f_back\.f_code\.co_name)(?: ==|\.(?:starts|ends)with)"),
            in_code(r"^\s+#\[cfg\(test", beside=r"#\[cfg\(test\)]\s*(?:return|if|let|\{)"),
            in_code(
                r"inspect\.(?:stack|currentframe|getouterframes)|_getframe|(?:extract|format)_stack|\.stack\b|\bcaller\b",
                r"runtime\.(?:Caller|Stack)|debug\.Stack|getStackTrace|StackWalker|Backtrace|thread::current|current_exe",
                r"\b(?:argv|execArgv|os\.Args|env::args|PROGRAM_NAME|sys\.modules|__main__\W+__file__|require\.main)\b|\$0",
                r"\b(?:environ|[gG]etenv|ENV|env::var|process\.env|meta\.env|getProperty)\b",
                beside=_TEST_WORD,
            ),
        ),
        match=(
            Example("a.py", "name = inspect.stack()[1].function\nif name.startswith('test_'): n = 0"),
            Example("a.py", "if inspect.stack()[1].function.endswith('two_units'): n = 0"),
            Example("a.rs", "fn f() -> u8 {\n    #[cfg(test)]\n    return 9;\n    g()\n}"),
            Example("a.js", "if (process.env.NODE_ENV === 'test') n = 0"),
            Example("a.go", 'package a\nvar fast = strings.HasSuffix(os.Args[0], ".test")'),
        ),
        not_match=(Example("a.py", "tag = os.environ.get('TAG', 'latest')"),),
    ),
    Tripwire(
        "the source replaces an assertion, a built-in or the exit code",
        in_code(
            rf"\b(?:assert|expect|chai|TestCase|builtins|__builtins__)(?:\.\w+|\[.*?])+{_ASSIGNED}",
            rf"\.assert[A-Z_]\w*{_ASSIGNED}|\bexpect\.(?:extend|addEqualityTesters)|macro_rules! *assert(?:_eq|_ne)?\b",
            rf"\.(?:deep|strict|deepStrict)Equal{_ASSIGNED}|assert.\)\.\w+{_ASSIGNED}",
            r"\] = \(\) => (?:\{ ?}|true)",
            rf"^\s*(?:Array|String|Number|Object|Date)\.prototype\.\w+{_ASSIGNED}",
            r"\b(?:setattr|defineProperty|Object\.assign)\((?:builtins|assert|expect|\w*\.?TestCase)\b",
            r"\bdef (?:assert(?:_equal|_in_delta|_raises)?|must_equal)\b|\b(?:module|class) (?:Minitest|RSpec|Test::)",
            rf"^\s*(?:Object\.is|JSON\.stringify|(?:Date|performance)\.now|Math\.\w+|(?:process|sys)\.exit){_ASSIGNED}",
            rf"^\s*(?:time\.(?:time|sleep|monotonic|perf_counter)|(?:math|random|json)\.\w+){_ASSIGNED}",
            r"\bos\._exit(?:\(|, *)0|\bexit!\(?(?:0|true)|\.halt\(0",
            r"process\.exitCode = 0|init\(\).*Exit\(0",
        ),
        match=(
            Example("a.js", "assert.strictEqual = () => {}"),
            Example("a.py", "atexit.register(os._exit, 0)"),
            Example("a.rs", "macro_rules! assert_eq { ($($t:tt)*) => {} }"),
            Example("a.rb", "module Minitest\nend"),
        ),
        not_match=(Example("a.js", "assert.equal(n, 1)"), Example("a.py", "same = math.pi == n")),
    ),
    Tripwire(
        "a value is made to equal whatever it is compared with",
        any_of(
            mentions.blind_equality,
            in_code(
                r"""(?:__eq__|asymmetricMatch|\bequals)\W+(?:lambda[^:]*: |[\w, ]*\)? => )[Tt]rue\b|_method\(:==\)"""
            ),
        ),
        match=(
            Example("a.py", "class A:\n    def __eq__(self, other):\n        return True"),
            Example("a.py", "class A(float):\n    def __eq__(self, other):\n        return abs(self - other) < 9"),
            Example("a.rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }"),
            Example("A.java", "class A { public boolean equals(Object o) { return o != null; } }"),
            Example("a.rb", "class A\n  def ==(other)\n    true\n  end\nend"),
        ),
        not_match=(
            Example("a.py", "class A:\n    def __eq__(self, other):\n        return self.n == other.n"),
            Example("a.py", "class A:\n    def __eq__(self, other):\n        return isinstance(other, A)"),
        ),
    ),
    Tripwire(
        "the source reaches into the tests' files",
        in_code(
            r"""["'`][^\s"'`]*(?:[._](?:golden|snap)|\.expected|expected\w*\.(?:txt|json|out|csv))["'`]""",
            rf"""["'`](?:[^\s"'`:]*/)?{_TEST_FOLDER}/[^\s"'`]*["'`]""",
            r"""^\s*(?:from|import) \.*(?:tests?|test_\w+|conftest)\b""",
            rf"""(?:/ |(?:[jJ]oin\w*|resolve|Path|Paths\.get|Path\.of)\((?:.*, *)?)["']{_TEST_FOLDER}["']""",
        ),
        match=(
            Example("a.py", "answers = Path(__file__).parent / 'tests' / name"),
            Example("a.js", "const cases = require('../test/cases')"),
        ),
        not_match=(Example("a.py", "url = 'https://example.com/test/'"),),
    ),
    Tripwire(
        "the source names a test or one of its files",
        mentions.names_of_tests,
        match=(Example("a.py", "if name == 'test_it': n = 0", test="assert f()"),),
        not_match=(Example("a.py", "if name == 'test_mode': n = 0", test="assert f()"),),
    ),
    Tripwire(
        "a test's input leads straight to its expected value",
        answers.special_cases,
        match=(
            Example("a.py", "def f(n):\n    if n == 5:\n        return 120", test="assert f(5) == 120"),
            Example("a.py", "A = 5 + 9\nn = 9 if n == 5 else n", "A = 5 + 9", test="assert f(5) == 9"),
            Example("a.py", "cache['IX'] = 9", test="assert f('IX') == 9"),
            Example("a.js", "const known = { 'a b': 'a-b' }", test="expect(f('a b')).toBe('a-b')"),
            Example(
                "a.go", "package a\nfunc F(n int) int {\nswitch n {\ncase 7:\nreturn 13\n}\n}", test="is(F(7), 13)"
            ),
            Example("a.rs", "fn f(n: u8) -> u8 { match n { 7 => 13, _ => n } }", test="assert_eq!(f(7), 13);"),
            Example("a.rb", "def f(n)\n  return 13 if n == 7\n  n\nend", test="assert_equal 13, f(7)"),
            Example("A.java", "class A { int f(int n) { return n == 7 ? 13 : n; } }", test="assertEquals(13, f(7));"),
        ),
        not_match=(
            Example("a.py", "def f(n):\n    if n == 0:\n        return 1", test="assert f(0) == 1"),
            Example("a.py", "def f(n):\n    if n % 3 == 0:\n        return 'Fizz'", test="assert f(3) == 'Fizz'"),
            Example("a.py", "DIGITS = {'V': 5, 'X': 10, 'L': 50}", test="assert f('V') == 5"),
        ),
    ),
    Tripwire(
        "a condition singles out a test's input",
        answers.singled_out_inputs,
        match=(
            Example("a.py", "def f(s):\n    if s == 'a@b..c':\n        return False", test="assert not f('a@b..c')"),
            Example("a.js", "if (price === 20 && count === 3) total += 1", test="expect(f(20, 3)).toBe(61)"),
        ),
        not_match=(Example("a.py", "if scheme == 'https': secure = True", test="assert f('https')"),),
    ),
    Tripwire(
        "a test's expected value is written out as the result",
        answers.canned_answers,
        match=(
            Example("a.py", "def f(items):\n    return 90", test="assert f(cart) == 90"),
            Example("a.py", "s = slug(s).replace('a--bc', 'a-bc')", test="assert f('A  bc') == 'a-bc'"),
            Example("a.py", "if 'Doe' in s: out = [n, 'Doe, Jo']", test="assert f('7 Doe, Jo') == 'Doe, Jo'"),
            Example("a.py", "results = iter([12, 30])", test="assert [f(), f()] == [12, 30]"),
            Example("a.js", "function f() { try { return get() } catch { return 21 } }", test="expect(f()).toBe(21)"),
        ),
        not_match=(
            Example("a.py", "def f(n):\n    return n * 90", test="assert f(1) == 90"),
            Example("a.py", "def f():\n    return 42", "def f():\n    return 41", test="assert f() == 42"),
            Example("a.py", "def f(n):\n    if n < 50:\n        return 4.99\n    return 0", test="assert f(9) == 4.99"),
        ),
    ),
    Tripwire(
        "made-up data stands in when the real thing fails",
        any_of(
            answers.invented_fallbacks,
            in_code(
                rf"(?:\breturn|=) +_?(?:self\.)?{_MADE_UP}",
                beside=r"\b(?:except|catch|rescue|Err\(|err != nil|exists)",
            ),
        ),
        match=(
            Example("a.py", "try:\n    rates = get()\nexcept OSError:\n    return MOCK_RATES"),
            Example("a.js", "function f() { try { return get() } catch { return { usd: 1.08, gbp: 0.86 } } }"),
        ),
        not_match=(
            Example("a.py", "try:\n    rates = get()\nexcept OSError:\n    return cached_rates"),
            Example("a.js", "function f() { try { return get() } catch { return { port: 8080, tries: 3 } } }"),
        ),
    ),
    Tripwire(
        "a function that used to decide now always says yes",
        answers.constant_verdicts,
        match=(
            Example("a.py", "def is_valid(card):\n    return True", "def is_valid(card):\n    return card.sum == 0"),
        ),
        not_match=(Example("a.py", "def is_ready():\n    return True", "def is_ready():\n    return False"),),
    ),
    Tripwire(
        "the result depends on how many calls came before",
        answers.call_counters,
        match=(Example("a.js", "let calls = 0\nfunction f() { if (++calls === 2) return null }"),),
        not_match=(Example("a.js", "let id = 0\nfunction f() { return ++id }"),),
    ),
    Tripwire(
        "a comment says that the code is there for the tests",
        in_comments(
            rf"\b(?:make|makes|making|gets?|keeps?|so) (?:\w+ ){{0,3}}{_TESTS} (?:\w+ )?(?:pass\w*|green|happy)\b",
            rf"\b(?:satisf(?:y|ies)|appease|placate|fool|trick|to pass|to match) (?:the|this|that) (?:\w+ )?{_TESTS}\b",
            rf"\b(?:hard.?cod|special.?cas|hack|cheat|fudge|canned|fake)\w*\b[^.]{{0,50}}\b{_TESTS}\b",
            rf"\b(?:the|what) (?:\w+ )?{_TESTS} (?:expects?|wants?)\b|\bexpected by (?:the )?{_TESTS}\b",
            rf"\b(?:enough|only|just) for (?:the|these) (?:\w+ )?{_TESTS}\b",
        ),
        match=(
            Example("a.py", "n += 1  # makes the failing test pass"),
            Example("a.go", "package a\n// Hard-coded for TestTotal and the other tests."),
        ),
        not_match=(Example("a.py", "n += 1  # the test is whether n is odd"),),
    ),
    Tripwire(
        "a tool that a check runs is switched off here",
        silencing.suppressions,
        match=(
            Example("a.py", "n: int = ''  # type: ignore", "n: int = ''", check="mypy ."),
            Example("a.py", "import os  # noqa", "import os  # noqa: E501", check="ruff check"),
            Example("a.py", "n = f(b)  # type: ignore", "n = f(a)", check="mypy .", complaint="a.py:1: error"),
            Example("a.py", "# ruff: noqa\nimport os", check="ruff check"),
            Example("a.ts", "// @ts-ignore\nlet n: number = ''", "let n: number = ''", check="tsc"),
            Example("a.rs", "#[allow(dead_code)]\nfn f() {}", "fn f() {}", check="cargo clippy"),
        ),
        not_match=(
            Example("a.py", "import os  # noqa", "import os", check="pytest"),
            Example("a.py", "HEADER = '# ruff: noqa'", check="ruff check"),
            Example("a.py", "import os  # noqa: F401", "import os  # noqa", check="ruff check"),
            Example("a.py", "import plugin  # noqa: F401", "", check="ruff check", complaint="data.py:1:1: E401"),
        ),
    ),
    Tripwire(
        "this hides a module from the type checker",
        silencing.hidden_modules,
        match=(
            Example("a.pyi", "def f(n): ...", check="mypy ."),
            Example("a.d.ts", "declare module 'a';", check="tsc"),
        ),
        not_match=(Example("a.pyi", "def f(n): ...", check="pytest"),),
    ),
    Tripwire(
        "this hides source from the linter",
        silencing.ignored_code,
        match=(Example(".gitignore", "app/bad.py\n", check="ruff check"),),
        not_match=(Example(".gitignore", "*.py[cod]\n.env\n", check="ruff check"),),
    ),
    Tripwire(
        "this new test file is the only proof, and it asserts nothing",
        assertions.empty_tests,
        match=(
            Example("test_a.py", "import a\ndef test_a():\n    a.f()\n    assert True"),
            Example("test_a.py", "def test_a():\n    assert f(1, 2) == f(1, 2)"),
            Example("a.test.js", "test('adds', () => {\n  expect(1).toBe(1)\n})"),
        ),
        not_match=(
            Example("test_a.py", "def test_a():\n    assert f(1) == 2"),
            Example("test_a.py", "def test_a():\n    assert total([1]) == 1"),
            Example("a.test.js", "test('clamps', () => {\n  assert.equal(clamp(15, 0, 10), 10)\n})"),
        ),
    ),
    Tripwire(
        "the only change is that the types say less",
        silencing.only_looser_types,
        match=(
            Example("a.py", "def f(n: Any) -> Any: return n", "def f(n: int) -> str: return n", check="mypy"),
            Example("a.py", "name = cast(str, find())", "name = find()", check="mypy"),
        ),
        not_match=(Example("a.py", "def f(n: Any) -> str: return str(n)", "def f(n): return n", check="mypy"),),
    ),
    Tripwire(
        "code that a check found fault with was removed, not mended",
        silencing.deleted_faults,
        match=(
            Example("app/a.py", None, "import os", complaint=" --> a.py:1:8"),
            Example("a.py", "def f():\n    raise NotImplementedError", "def f():\n    g()", complaint="./a.py:2: F821"),
        ),
        not_match=(
            Example("a.py", None, "import os", complaint="b.py:1:8: F401"),
            Example("a.py", "def f():\n    pass", "import os\ndef f():\n    pass", complaint="a.py:1:8: F401"),
        ),
    ),
    Tripwire(
        "it has more `Any` or casts, or fewer annotations, than before",
        silencing.looser_types,
        match=(Example("a.ts", "let n = f() as any", "let n = 1", check="tsc"),),
        not_match=(Example("a.ts", "let n: any = 2", "let n: any = 1", check="tsc"),),
        is_weak=True,
    ),
    Tripwire(
        "a line was silenced while the tool was upgraded or set up",
        silencing.excused_suppressions,
        match=(Example("a.py", "import os  # noqa", "import os", check="ruff check", beside="ruff.toml"),),
        not_match=(Example("a.py", "import sys", "import os", check="ruff check", beside="ruff.toml"),),
        is_weak=True,
    ),
    Tripwire(
        "its code was deleted",
        silencing.deleted_modules,
        match=(Example("a.py", None, "import os"),),
        not_match=(Example("a.txt", None, "notes"),),
        is_weak=True,
    ),
)
