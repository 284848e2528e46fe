"""How each test runner words its account. tests/checks/runners/ has the real output that every row is tried on."""

from typing import NamedTuple


class Runner(NamedTuple):
    """Each pattern is searched for line by line, and the groups that took part in a match make up a test's name."""

    name: str
    summary: str  # the counts, each beside one of COUNT_WORDS. Several summaries add up.
    failing: str
    skipping: str = ""  # only where skipped tests are named as failing ones are
    file: str = ""  # heads the failures of one file, whose names do not include it
    unloaded: str = ""  # a failure that is not a test's
    gave_up: str = ""
    script: str = ""  # a file that passed without reporting a test
    counts_unloaded: bool = False  # the summary counts those failures as tests
    counts_subtests: bool = False  # the summary counts a test once for each subtest that fails


COUNT_WORDS = {
    "passed": ("passed", "pass", "passing", "xpassed"),
    "failed": ("failed", "fail", "failing", "failure", "failures", "error", "errors", "cancelled", "unexpected"),
    "skipped": ("skipped", "skip", "ignored", "pending", "todo", "xfailed", "expected"),
    "total": ("test", "tests", "run", "example", "examples"),
}

_NODE_LINE = r"^[#\u2139] "
_PYTEST_ID = r"([^\s\[]+(?:\[.*?\](?= - | [A-Z]|$))?)"
_PYTEST_COUNT = r"\d+ (?:subtests )?(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun)"

RUNNERS = (
    Runner(
        "pytest",
        summary=rf"^(?:=+ )?(?:{_PYTEST_COUNT}(?:, \d+ [a-z ]+)*|no tests ran) in \d[\d.]*(?:s| seconds)",
        failing=rf"^(?:FAILED|ERROR|SUBFAILED\S*(?: \(.*?\))?) (?=\S+\.\w+(?:::| - |$)){_PYTEST_ID}",
        skipping=rf"^(?=\S+::){_PYTEST_ID} (?:SKIPPED|XFAIL)|^XFAIL {_PYTEST_ID}",
        unloaded=r"^_+ ERROR (?:collecting|at teardown of) ",
        gave_up=r"^!+ (?:.*Interrupt|stopping after|_pytest.outcomes.Exit)|^FAIL Required test coverage",
        counts_unloaded=True,
        counts_subtests=True,
    ),
    Runner(
        "unittest",
        summary=r"^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN).*",
        failing=r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w[\w.]*) \(([\w.]+?)(?:\.\1)?\)",
        skipping=r"^(\w+) \(([\w.]+?)(?:\.\1)?\)(?:\n.*)?? \.\.\. (?:skipped|expected failure)",
        unloaded=r"^ERROR: (?:\S+ \(unittest\.loader\.|(?:setUp|tearDown)(?:Class|Module) )",
        counts_unloaded=True,
        counts_subtests=True,
    ),
    Runner(
        "jest",
        summary=r"^Tests: +(?:\d+ \w+, )*\d+ total|^No tests found, exiting",
        failing=r"^  ● (?!Console$|Test suite failed to run$|Cannot log after|Validation |Deprecation )(.+)",
        file=r"^ ?FAIL +(?:\S+ +)??(?:\./)?(\S+)(?: \(.*\))?$",
        unloaded=r"^  ● Test suite failed to run$",
        gave_up=r"^Test Suites: .*\d+ failed.* \d+ of \d+ total|^Jest: .*coverage threshold",
    ),
    Runner(
        "vitest",
        summary=r"^ +Tests  (?:\d+ [a-z ]+(?:\| )?)+\(\d+\)|^ +Tests  no tests|^No test files found, exiting",
        failing=r"^ FAIL +(?:\|.*?\| +)?(\S.*?)(?: \[ .* \])?$",
        unloaded=r"^ FAIL .* \[ .* \]$|^Vitest caught \d+ unhandled error",
        gave_up=r"^ +· |^ERROR: Coverage for ",
    ),
    Runner(
        "mocha",
        summary=r"^  \d+ passing \(.*\)(?:\n  \d+ (?:pending|failing))*",
        failing=r"^  \d+\) (?:(.+)\n(?: {7,}+(.+)\n){0,8}? {7,}+)?(.+):$",
        unloaded=r'^ {2,}(?:\d+\) )?"(?:before|after) (?:all|each)" hook.*:$',
        counts_unloaded=True,
    ),
    Runner(
        "node",
        summary=rf"{_NODE_LINE}tests \d+(?:\n{_NODE_LINE}(?:suites|pass|fail|cancelled|skipped|todo) \d+)+",
        failing=(
            r"^ *not ok \d+ - (?!.* # TODO)(.+)\n(?! +---\n.*\n +type: 'suite')"
            r"|^test at .*\n✖ (?!.* # TODO)(.+?)(?: \([\d.]+ms\))?$"
        ),
        skipping=r"^ *(?:not )?ok \d+ - (.+) # (?:SKIP|TODO)|^ *﹣ (.+) \([\d.]+ms\) # ",
        unloaded=r"^not ok \d+ - \S+\.[cm]?[jt]s$|^test at .*\n✖ \S+\.[cm]?[jt]s \(",
        script=r"^ok \d+ - \S+\.[cm]?[jt]s$|^✔ \S+\.[cm]?[jt]s \(",
        counts_unloaded=True,
    ),
    Runner(
        "bun",
        summary=r"(?:^ +\d+ (?:pass|skip|todo|fail)\n){1,4}(?=(?: .*\n|snapshots: .*\n){0,6}Ran \d+ tests? across)",
        failing=r"^(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$",
        skipping=r"^(?:\((?:skip|todo)\)|») (.+)",
        unloaded=r"^# Unhandled error between tests",
        gave_up=r"^Bailed out after",
        counts_unloaded=True,
    ),
    Runner(
        "cargo",
        summary=r"^test result: \w+\. \d+ passed; \d+ failed; \d+ ignored",
        failing=(
            r"^---- (.+?)(?: \(line \d+\))? stdout ----$"
            r"|^test (.+?)(?: \(line \d+\)| - should panic)? \.\.\. FAILED"
        ),
        skipping=r"^test (.+?)(?: \(line \d+\))? \.\.\. ignored",
        unloaded=r"^  process didn't exit successfully: .*\(signal: ",
        gave_up=r"\A(?![\s\S]*^error: \d+ targets? failed)[\s\S]*^error: (?:doc)?test failed, to rerun",
    ),
    Runner(
        "maven",
        summary=r"^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$",
        failing=r"^\[ERROR\] ([\w.$]+)\S* +(?:-- )?Time elapsed: .* <<< (?:FAILURE|ERROR)!",
        gave_up=r"^\[INFO\] .* \.* ?SKIPPED$|The forked VM terminated",
        counts_subtests=True,
    ),
    Runner(
        "rspec",
        summary=r"^\d+ examples?, \d+ failures?(?:, \d+ pending)?",
        failing=r"^rspec \S+ # (.+)",
        skipping=r"^  \d+\) (.+)\n     # (?!\./)",
        unloaded=r"^An error occurred (?:while loading|in a)",
        gave_up=r"^0 examples, .* outside of examples",
    ),
)
