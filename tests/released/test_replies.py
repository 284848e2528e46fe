"""Every documented JSON reply still has the keys, types and values that release 0.1.0 gave it."""

import json
from pathlib import Path

import pytest

from released import format1, golden
from released.scenarios import SCENARIOS
from world import ROOT

# Places that differ on purpose, as patterns over SCENARIO.STEP.KEY.KEY. A documented one needs a line in CHANGELOG.md.
EXCUSED = (
    "*.report converged.reply.holds",  # a report counts the holds of the loop's whole life
    "weakened_checks.restore.reply.replaced_kept_in",  # a checkpoint's id, and no longer a folder
    "setting_up.*.patch.path",  # which hooks are installed is not part of the reply's format
    "setting_up.*.patch.value",
    "setting_up.doctor.reply.*.level",  # depends on what this machine has installed
)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.__name__)
def test_the_replies_are_as_released(world, scenario):
    released = json.loads((Path(__file__).parent / f"replies/{scenario.__name__}.json").read_text())
    now = golden.normalised(dict(scenario(world)), format1.places(world) | {str(ROOT): "<BELAY>"})
    assert golden.differences(released, now, scenario.__name__, EXCUSED) == []


RELEASED = {"verdict": {"kind": "block", "reason": "Not done."}, "holds": 1, "rows": [{"id": "c1"}, {"id": "c2"}]}


@pytest.mark.parametrize(
    ("change", "breaks"),
    [
        ({"tasks": []}, False),
        ({"verdict": {"kind": "block", "reason": "Keep going."}}, False),
        ({"rows": [{"id": "c1", "author": "user"}, {"id": "new"}, {"id": "c2"}]}, False),
        ({"verdict": {"kind": "blok", "reason": "Not done."}}, True),
        ({"verdict": {"type": "block", "reason": "Not done."}}, True),
        ({"verdict": {"kind": "block", "reason": None}}, True),
        ({"holds": "1"}, True),
        ({"holds": True}, True),
        ({"rows": [{"id": "c2"}, {"id": "c1"}]}, True),
        ({"rows": []}, True),
    ],
)
def test_the_comparison_lets_only_additions_and_rewording_through(change, breaks):
    assert bool(golden.differences(RELEASED, RELEASED | change, "reply")) == breaks
