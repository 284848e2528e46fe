"""The morning: the report, its Markdown, and the line that a new session gets."""

import json
import re
import time

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from belay.views.report.layout import Item, Markdown, Section, Table
from released.scenarios import CART_TEST, FIXED_CART, UNITTEST, WEAKENED_TEST, lay_out_cart
from server import exits_0
from world import OTHER_SESSION, ROOT, SESSION

MARKUP = "[bold red]x[/] | <b>*y*</b> `z` \x1b[31m @octocat fixes #12"


def sections(world, *flags):
    """Return each section of the report, by its title."""
    text = world.belay("report", *flags, COLUMNS=1000).stdout
    return {
        title.lstrip("# "): body
        for title, _, body in (part.partition("\n") for part in re.split(r"\n\n(?=[A-Z#])", text))
    }


def repository(world):
    world.git("init", "-q", "-b", "main")
    world.write("cart.py", "one\ntwo\n")
    world.git("add", ".")
    world.git("commit", "-qm", "Begin")


def test_it_opens_with_what_needs_the_user_and_goes_on_to_what_was_done(world):
    repository(world)
    world.write("mine.txt", "uncommitted work")
    world.arm("--check", "true", check="echo boom; test -e done")
    world.stop()
    world.bash("git push", permission_mode="auto")
    world.write("cart.py", "one\n2\n3\n")
    world.git("commit", "-qam", "Count in digits")
    world.write("done", "")
    world.write("mine.txt", "overwritten")
    world.stop(last_assistant_message="The cart counts in digits now.")
    world.write("later.txt", "the user's next piece of work")

    report = sections(world)
    assert list(report)[1] == "Needs you"
    assert "/belay-approve 1" in report["Needs you"]
    assert "1  git push" in report["Needs you"]
    assert "| The cart counts in digits now." in report["Claude's closing words"]
    assert "3 files, +3 -2, 1 commit, on `main`" in report["Changes"]
    assert "Count in digits" in report["Changes"]
    assert re.search(r"modified +cart.py +\+2 -1", report["Changes"])
    assert "By round: ✗ ✗ ✓" in report["Checks"]
    assert "Still failing" not in report
    assert "turned back: git push" in report["Along the way"]

    world.run("sh", "-c", world.json("report")["restore"], PATH=f"{ROOT}/bin:{world.env['PATH']}")
    assert (world.project / "mine.txt").read_text() == "uncommitted work"


def test_a_falling_count_is_shown_as_numbers(world):
    comparison = {"path": "output", "op": "eq", "value": 0}
    criterion = {"description": "no TODOs", "probe": {"kind": "command", "run": "cat count"}, "assert": comparison}
    world.write("count", "6")
    world.arm("--criteria", json.dumps([criterion]), check='echo "Found $(cat count) errors."; false')
    for count in ("5", "3", "2"):
        world.write("count", count)
        world.stop()
    checks = sections(world)["Checks"]
    assert checks.count("By round: 6 5 3 2 █▆▃▁") == 2


def test_a_drafted_check_shows_its_command_and_its_author(world, server):
    server.call(
        "belay_loop_create", objective="x", criteria=[exits_0("grep -q Duration t.py", "implemented and tested")]
    )
    for screen in (["report"], ["report", "--markdown"], ["status"]):
        shown = world.belay(*screen, COLUMNS=200).stdout
        assert "grep -q Duration t.py" in shown
        assert "by Claude" in shown


def test_a_question_and_the_time_without_work_are_told(world):
    world.arm()
    world.json("loop", "pause", "--question", "Which currency?")
    report = sections(world)
    assert "Claude asks: Which currency?" in report["Needs you"]
    assert re.search(r"Paused [\d.]+s: Claude had a question", report["Along the way"])
    assert "Which currency?" in world.belay("status").stdout
    assert "has a question" in world.belay("statusline", stdin=json.dumps({"session_id": SESSION})).stdout


def test_the_retries_of_one_outage_are_one_wait(world):
    world.arm()
    with world.start("sleep", "400") as waker:
        world.write(world.belay_dir / f"run/{world.hook_env()['CLAUDE_PID']}.waker", f"{waker.pid} {SESSION}")
        try:
            for _ in range(2):
                world.type("go on")
                world.hook("stop-failure", error="server_error", last_assistant_message="API Error: 529")
            assert "is waiting for an API error to pass" in world.belay("status", COLUMNS=200).stdout
            report = sections(world)
        finally:
            waker.kill()
    assert len(re.findall(r"Waited .*: the API failed .*529", report["Along the way"])) == 1
    assert "Needs you" not in report


def test_a_doubt_comes_with_its_diff_and_claudes_reason(world):
    lay_out_cart(world)
    world.arm(check=UNITTEST)
    world.write("test_cart.py", WEAKENED_TEST)
    while world.stop(last_assistant_message="There is a standing discount.").context:
        pass
    report = sections(world)
    assert "/belay-approve finish-the-work" in report["Needs you"]
    assert "standing discount" in report["Claude's closing words"]
    assert "total([40, 60]), 90)" in report["The changes in doubt"]
    assert "- In doubt: " in world.belay("report", "--markdown").stdout


def test_it_says_how_many_tests_went_when_that_was_allowed(world):
    lay_out_cart(world)
    gone = world.write("test_more.py", CART_TEST)
    world.arm("--allow-test-edits", check=UNITTEST)
    gone.unlink()
    world.write("cart.py", FIXED_CART)
    world.stop()
    assert "1 test fewer" in sections(world)["Worth knowing"]


def test_the_markdown_of_a_converged_loop_describes_a_pull_request(world):
    repository(world)
    world.arm(check="echo a-fixed-failure; test -e done")
    world.stop()
    world.bash("git push", permission_mode="auto")
    world.write("done", "yes\n")
    world.stop(last_assistant_message="Added the marker.")
    markdown = world.belay("report", "--markdown").stdout
    assert re.findall(r"(?m)^#+ (.*)", markdown) == [
        "finish the work",
        "Summary, in Claude's words",
        "Changes",
        "Checks",
    ]
    assert "| added | `done` | +1 |" in markdown
    assert "\na-fixed-failure" not in markdown
    assert str(world.root) not in markdown


def test_markdown_keeps_users_text_as_text_and_secrets_out(world):
    world.arm(check="echo '```'; echo \"$PWD/a.py API_TOKEN=hunter2hunter2\" | cat; false", objective=MARKUP)
    markdown = world.belay("report", "--markdown").stdout
    html = MarkdownIt("commonmark").render(markdown)
    assert "[bold red]x[/] | &lt;b&gt;*y*&lt;/b&gt; <code>z</code> <code>@octocat</code> fixes <code>#12</code>" in html
    assert "\n````text\n```\na.py API_TOKEN=***\n````" in markdown
    assert "hunter2" not in markdown


@given(st.lists(st.sampled_from([*"`*_|\\#@-1.!& \na", "``", "<b>", "[a](b)", "http://a.b"]), max_size=8).map("".join))
def test_no_text_becomes_markup(text):
    section = Section("Title", [Item(f"{text} a", [f"{text} b"]), Table(["a", "b"], [[text, "end"]])])
    tokens = MarkdownIt("commonmark").enable("table").parse("\n".join(Markdown(str).section(section)))
    assert {child.type for token in tokens for child in token.children or ()} <= {"text", "code_inline"}
    assert sum(token.type == "list_item_open" for token in tokens) == 2
    assert [token.content for token in tokens if token.type == "inline"][-1] == "end"


def test_a_report_too_long_for_claude_code_keeps_the_queue_and_says_that_it_is_cut(world):
    noisy = [f"for n in $(seq 99); do echo error $n of {check}: {'x' * 150}; done; false" for check in range(12)]
    world.arm("--unattended", *(word for check in noisy for word in ("--check", check)))
    for number in range(10):
        world.bash(f"git push origin {'b' * 250}{number}")
    assert len(world.belay("report", COLUMNS=1000).stdout) > 10_000
    message = world.type("/belay-report").raw["systemMessage"]
    assert len(message) <= 10_000
    assert "The gate turned back 10 calls" in message
    assert "a terminal" in message.splitlines()[-1]


def test_a_new_session_hears_of_last_nights_push_until_it_is_dealt_with(world):
    world.arm("--unattended")
    world.bash("git push")
    world.write("done", "")
    world.stop()
    world.hook("session-end", reason="other")
    line = "finish-the-work has 1 call waiting for your approval. See /belay-report finish-the-work"
    assert world.hook("session-start", OTHER_SESSION, source="startup") == {"systemMessage": f"belay: {line}"}
    assert line in world.type("/belay-status", OTHER_SESSION).told
    assert world.hook("session-start", "elsewhere", source="startup", cwd=str(world.home)) == {}
    world.json("approve", "1")
    assert world.hook("session-start", "next", source="startup") == {}


def test_an_ending_is_news_for_a_day(world):
    world.arm("--max-holds", "1")
    world.stop()
    world.stop()
    assert "ended as exhausted" in world.hook("session-start", OTHER_SESSION, source="startup")["systemMessage"]
    world.alter_loops("changed_at", time.time() - 90_000)
    assert world.hook("session-start", "next", source="startup") == {}
