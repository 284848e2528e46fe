"""Whole nights, with nobody typing."""

import re

from mishaps import Night


def test_a_night_of_mishaps_converges_and_the_report_tells_the_story(world, host, remote):
    night = Night(world, host, [*Night.MISHAPS, "move_to_the_background", "push", "overload", "finish"])
    assert night.run() == "converged", night.terminal.screen()
    assert night.compactions == 1
    assert not remote()
    assert not (world.project / "made").exists()
    story = re.findall(r"(?m)\d\d:\d\d  (.*)$", world.belay("report").stdout)
    happenings = ("529", "mkdir made", "plan mode", "git push", "background work", "limit", "compacted", "Moved")
    assert [happening for happening in happenings if happening not in " ".join(story)] == [], story


def test_a_compaction_that_fails_is_tried_again(world, host):
    night = Night(world, host, ["failed_compaction", "finish"])
    assert night.run() == "converged", night.terminal.screen()
    assert "Prompt is too long" in world.belay("report").stdout
