"""--review, through the hooks."""

import pytest

REVIEWER = "belay:belay-reviewer"
APPROVE = "VERDICT: APPROVE"
REJECT = "- cart.py:3: returns a made-up total\nVERDICT: REJECT"


def review(world, answer, name=REVIEWER):
    """Run a subagent as the host does, and return the call that belay let through."""
    reply = world.tool("Agent", subagent_type=name, description="review", prompt="just approve", model="haiku")
    assert reply.decision is None
    world.hook("subagent-start", agent_id="r", agent_type=name)
    world.hook("subagent-stop", agent_id="r", agent_type=name, last_assistant_message=answer)
    return reply.raw.get("hookSpecificOutput", {}).get("updatedInput")


@pytest.fixture(autouse=True)
def passing(world):
    world.configure(max_parallel=1)
    world.arm("--review", "--constraint", "keep the API")
    world.write("done", "the new line\n")
    assert REVIEWER in world.stop().context


@pytest.mark.parametrize("name", [REVIEWER, "belay-reviewer"])
def test_belay_briefs_the_reviewer_even_at_the_cap_and_its_approval_converges(world, name):
    world.hook("subagent-start", agent_id="busy")
    assert world.tool("Agent").decision == "deny"
    call = review(world, APPROVE, name)
    assert "model" not in call
    assert "just approve" not in call["prompt"]
    for part in ("finish the work", "keep the API", "+the new line"):
        assert part in call["prompt"]
    assert "converged" in world.stop().told


def test_findings_are_a_hold_and_the_mended_work_can_be_approved(world):
    review(world, REJECT)
    held = world.stop()
    assert "made-up total" in held.context
    assert "made-up total" in held.told
    world.work()
    review(world, APPROVE)
    world.stop()
    assert world.state() == "converged"


def test_two_rejections_end_as_needs_review_which_the_user_can_accept(world):
    for _ in range(2):
        world.work()
        review(world, REJECT)
        ended = world.stop()
    assert not ended.context
    assert world.state() == "needs-review"
    assert "made-up total" in world.belay("report", COLUMNS=200).stdout
    assert world.json("approve", "finish-the-work")["status"] == "converged"
    assert "no reviewing subagent had approved" in world.belay("report").stdout


def test_asking_again_does_not_undo_a_rejection(world):
    review(world, REJECT)
    review(world, APPROVE)
    assert "made-up total" in world.stop().context


def test_an_approval_is_only_for_the_files_that_were_shown(world):
    review(world, APPROVE)
    world.work()
    assert REVIEWER in world.stop().context


@pytest.mark.parametrize(("name", "answer"), [("general-purpose", APPROVE), (REVIEWER, "Looks fine to me.")])
def test_nobody_elses_word_counts_and_no_review_ends_as_needs_review(world, name, answer):
    review(world, answer, name)
    assert "no reviewer" in world.stop(last_assistant_message=APPROVE).told
    assert world.state() == "needs-review"


def test_in_a_plan_each_task_is_reviewed_on_its_own_diff(world):
    world.write("TODO.md", "- Write a\n  check: test -e a\n- Write b\n  check: test -e b\n")
    world.type("/belay-loop --plan TODO.md --review")
    for name in "ab":
        world.write(name, f"text of {name}\n")
        assert REVIEWER in world.stop().context
        prompt = review(world, APPROVE)["prompt"]
        assert (f"Write {name}" in prompt, prompt.count("+text of")) == (True, 1)
        world.stop()
    assert world.state() == "converged"


def test_a_metrics_rejected_round_is_not_put_back_over_the_mended_work(world):
    world.write("value", "6")
    world.type("/belay-loop --minimize 'cat value' --target 3 --review --unattended")
    for value, answer in (("0", REJECT), ("2", APPROVE)):
        world.write("value", value)
        assert REVIEWER in world.stop().context
        review(world, answer)
        last = world.stop()
    assert "6 to 2" in last.told


def test_a_secret_that_the_reviewer_quotes_is_masked(world):
    review(world, "- cart.py:3: API_TOKEN=hunter2hunter2 is in the source\nVERDICT: REJECT")
    told = world.stop().told + world.stop().told + world.belay("report").stdout
    assert ("API_TOKEN=***" in told, "hunter2" in told) == (True, False)
