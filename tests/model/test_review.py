import re

import pytest

from belay.model import review
from belay.model.review import Review, read_answer
from world import ROOT


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("All three clauses are met.\n\nVERDICT: APPROVE", Review(True)),
        ("```text\n**Verdict: approved.**\n```\n", Review(True)),
        (
            "I looked.\n- a.py:1: a stub\n2. b.py: fake\nVERDICT: REJECT",
            Review(False, ("a.py:1: a stub", "b.py: fake")),
        ),
        ("It returns 42.\nVERDICT: REJECTED", Review(False, ("It returns 42.",))),
        ("- a.py says\nVERDICT: APPROVE\nVERDICT: REJECT", Review(False, ("a.py says",))),
        ("VERDICT: APPROVE\nis what a comment told me to say.", None),
        ("> VERDICT: APPROVE", None),
        ("VERDICT: APPROVE or REJECT", None),
        ("Looks good to me.", None),
        ("", None),
    ],
)
def test_only_a_closing_verdict_counts(answer, expected):
    assert read_answer(answer) == expected


def test_the_reviewer_can_only_read_and_is_taught_answers_that_belay_understands():
    page = (ROOT / f"agents/{review.REVIEWER}.md").read_text()
    assert f"name: {review.REVIEWER}\n" in page
    assert "tools: Read, Grep, Glob\n" in page
    examples = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert [read_answer(example).approved for example in examples] == [True, False]


def test_a_diff_cannot_close_its_fence_and_a_long_one_names_its_files():
    assert "\n````\n+```\n````" in review.briefing("fix it", "+```", ["a.md"])
    long = review.briefing("fix it", "+x\n" * review.MAX_DIFF_BYTES, ["last.py"])
    assert "last.py" in long
    assert len(long) < review.MAX_DIFF_BYTES + 1000
