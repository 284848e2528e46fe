"""Plans, as people write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from belay.base.errors import BelayError
from belay.project import plans

PLAN = """\
- [x] Read the old parser
  check: `false`
- [ ] Add a Duration type
  Accept 90s and 10m.
  check: `pytest -q tests/test_duration.py`
- [ ] Remove the old parser
"""
TASKS = [
    ("Add a Duration type", "Accept 90s and 10m.", ["pytest -q tests/test_duration.py"]),
    ("Remove the old parser", "", []),
]
CHECK = "check: `pytest -q tests/test_duration.py`"


@pytest.fixture
def read(world):
    def read(content):
        tasks = plans.read(world.write("TODO.md", content))
        return [(task.title, task.detail, [check.command for check in task.checks]) for task in tasks]

    return read


SPELLINGS = {
    "as in the manual": PLAN,
    "stars": PLAN.replace("- [", "* ["),
    "numbers, indented too little": PLAN.replace("- [", "1. ["),
    "numbers with empty lines": PLAN.replace("- [", "1) [").replace("\n", "\n\n"),
    "no boxes": PLAN.replace("[ ] ", ""),
    "tight boxes": PLAN.replace("[ ] ", "[]").replace("[x]", "[X]"),
    "symbols": PLAN.replace("[ ]", "☐").replace("[x]", "✅"),
    "struck out": PLAN.replace("[x] Read the old parser", "~~Read the old parser~~"),
    "tabs": PLAN.replace("  ", "\t").replace("- ", "-\t"),
    "deep indents": PLAN.replace("  ", " " * 8),
    "no indents": PLAN.replace("  ", ""),
    "all indented": "".join(f"    {line}\n" for line in PLAN.splitlines()),
    "CRLF and a BOM": "\ufeff" + PLAN.replace("\n", "\r\n"),
    "no-break spaces": PLAN.replace(" ", "\xa0"),
    "a title and prose": f"# Tonight\n\nSome words.\n\n## Parser\n{PLAN}\n---\n\nThe end.",
    "front matter": f"---\ntags:\n- parser\n---\n{PLAN}",
    "quoted lists": f"```\n- no\n```\n\n<!--\n- no\n-->\n\n> - no\n\n{PLAN}",
    "a bare command": PLAN.replace(CHECK, "Check: pytest -q tests/test_duration.py"),
    "bold": PLAN.replace("check:", "**Check:**"),
    "a nested item": PLAN.replace("check:", "- check:"),
    "a sentence": PLAN.replace(CHECK, f"{CHECK} must pass."),
    "at the end of a line": PLAN.replace(f"\n  {CHECK}", f" {CHECK}"),
    "in the title": PLAN.replace(f"  {CHECK}\n", "").replace("type", f"type ({CHECK})"),
    "a code block": PLAN.replace(CHECK, "check:\n  ```sh\n  pytest -q tests/test_duration.py\n  ```"),
    "a list of checks": PLAN.replace(CHECK, "Checks:\n  - `pytest -q tests/test_duration.py`"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_tasks(read, spelling):
    assert read(SPELLINGS[spelling]) == TASKS


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("1. a\n  - b\n    - [ ] c\n", ("a", "- b\n  - [ ] c", [])),
        ("- a\n  ```yaml\n  check: no\n  ```\n", ("a", "```yaml\ncheck: no\n```", [])),
        ("- a\n  check: `b`, `c` and `b`\n", ("a", "", ["b", "c"])),
        ("- a\n  check: ``test `b` = 1``\n", ("a", "", ["test `b` = 1"])),
        ("- a\n  check: ls *.py __x__ <in\n", ("a", "", ["ls *.py __x__ <in"])),
        ("- a\n  check:\n  ```\n  b\n  c\n  ```\n  d\n", ("a", "d", ["set -e\nb\nc"])),
        ("- Add a health check: `/healthz`\n", ("Add a health check: `/healthz`", "", [])),
        ("- [x](https://example.com) is down\n", ("[x](https://example.com) is down", "", [])),
        ("- [API] 修复解析器\n", ("[API] 修复解析器", "", [])),
    ],
)
def test_detail_and_commands_are_kept_as_written(read, text, task):
    assert read(text) == [task]


def test_tasks_know_their_place_and_share_a_check(world):
    text = "# Plan\n## Server\n- Add tests\n  check: make\n## Client\n- Add tests\n  check: make\n  check: lint\n"
    server, client = plans.read(world.write("TODO.md", text), timeout_s=5)
    assert [(task.section, task.line) for task in (server, client)] == [("Server", 3), ("Client", 6)]
    assert client.checks[0] == server.checks[0]
    assert [(check.id, check.author, check.timeout_s) for check in client.checks] == [
        ("p1", "plan", 5),
        ("p2", "plan", 5),
    ]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "it has no list"),
        ("# Plan\nDo things.\n", "it has no list"),
        ("- [x] a\n", "every task in it is ticked"),
        ("- a\n" * 501, "line 501: a plan has at most 500 tasks"),
        ("- a\n" + "x" * plans.MAX_BYTES, "larger than 1 MB"),
        ("- a\n- é\n".encode("latin-1"), "line 2: it is not UTF-8"),
        ("- a\n- [-] b\n", r"line 2: \[-\] is neither open nor ticked"),
        ("- a\n- [ ]\n", "line 2: this task has no title"),
        ("- a\n-[ ] b\n", "line 2: .* looks like a task"),
        ("- a\n\n• b\n", "line 3: .* looks like a task"),
        ("- a\n# More\n\t- b\n", "line 3: .* looks like a task"),
        ("- a\n\nThen:\n2. b\n", "line 4: .* looks like a task"),
        ("- a\n\n<details>\n- b\n</details>\n", "line 4: .* looks like a task"),
        ("- a\n\ncheck: b\n", "line 3: this check is under no task"),
        ("- a\n- check: b\n", "line 2: this may be a task or a check"),
        ("- a\n  check:\n", "line 2: this check has no command"),
        ("- a\n  check: `parse` returns 3\n", "line 2: it is not clear"),
        ("- a\n  Check: the page loads\n", "line 2: this check reads as a sentence"),
        ("- a\n  check: `b` or `c`\n", "line 2: it is not clear"),
        ("- a\n  check: `b\n  c`\n", "line 2: it is not clear"),
        ("- a\n  check: grep “b” c\n", "line 2: .*curly quotes"),
        ("- a\n\n```\n- b\n", "line 3: this code block never ends"),
        ("- a\n\n<!--\n- b\n", "line 3: this comment never ends"),
        ("# Notes\n- We use tabs\n# Tasks\n- [ ] a\n", "line 2: this list has no boxes"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_empty_or_unclear_is_refused_with_its_line(read, content, problem):
    with pytest.raises(BelayError, match=problem):
        read(content)


@pytest.mark.parametrize("name", ["missing.md", "."])
def test_a_plan_that_is_no_file_is_refused(world, name):
    with pytest.raises(BelayError, match="Name a Markdown file"):
        plans.read(world.project / name)


@given(st.lists(st.sampled_from(["- ", "1. ", "[ ] ", "[x]", "check:", "`", "```", "a", "\n", "  ", "\t", "# ", ">"])))
def test_any_text_gives_titled_tasks_or_a_refusal(read, pieces):
    try:
        tasks = read("".join(pieces))
    except BelayError as error:
        assert "Nothing was armed" in str(error)
    else:
        assert tasks
        assert all(title and all(commands) for title, _, commands in tasks)
