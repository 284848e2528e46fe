import pytest

COMMENTED = r"""{
  "max_continuations": 7,       // holds; a "quoted" word, and a /* stray opener
  /* two
     lines */
  "ask_patterns": [              // a JS regex
    { "pattern": "curl\\s+https://prod", "class": "production", "note": "a, ] // not a comment" },
  ],
}
"""


def write_config(world, content):
    world.write(world.belay_dir / "config.json", content)


@pytest.mark.parametrize(
    "saved",
    [
        COMMENTED.encode(),
        COMMENTED.replace("\n", "\r\n").encode("utf-8-sig"),
        COMMENTED.replace("  ", "\t").encode("utf-16"),
    ],
)
def test_a_commented_config_loads_however_it_was_saved(world, saved):
    write_config(world, saved)
    reply = world.arm()
    assert (reply["status"]["counters"]["max"], reply["warnings"]) == (7, [])
    assert "a, ] // not a comment" in world.bash("curl https://prod.example.com").reason


@pytest.mark.parametrize("value", [-1, "lots", True, None, [], 1e400])
def test_a_bad_field_falls_back_alone_and_status_says_so(world, value):
    world.configure(max_continuations=value, stance="frugal")
    status = world.status()
    assert (status["counters"]["max"], status["caps"]["subagents"]["cap"]) == (25, 3)
    assert "max_continuations must be a number" in world.belay("status").stdout


def test_a_misspelt_key_and_a_bad_pattern_are_reported_and_the_rest_apply(world):
    world.configure(max_holds=3, ask_patterns=[{"pattern": "(unclosed"}, {"class": "x"}, {"pattern": "make seed"}])
    warnings = "\n".join(world.arm()["warnings"])
    for culprit in ("max_holds", "(unclosed", "ask_patterns[1]"):
        assert culprit in warnings
    assert world.bash("make seed").decision == "ask"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n  // note\n  "gate_enabled" false\n}', "line 3, column 18"),
        ("[]", "one JSON object"),
        (" " * 2**21, "1 MB"),
    ],
    ids=["syntax", "array", "huge"],
)
def test_an_unreadable_config_is_reported_and_the_gate_stays_on(world, content, cause):
    write_config(world, content)
    for reply in (world.type("/belay-loop x --check false"), world.type("/belay-status"), world.stop()):
        assert cause in reply.told
    assert world.bash("git push").decision == "ask"
