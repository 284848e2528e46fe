"""The commands here are data, and are never run. The labels in both case files are model-labelled."""

import json
import shlex
from pathlib import Path

import pytest

from belay.gate import rules
from belay.shell.behind.wrappers import WRAPPERS

LABELLED = [(label, rule) for label, table in rules.CLASSES.items() for rule in table]
ORIGINAL_NAMES = {
    "git-push": "git push",
    "publish": "npm publish",
    "forge": "gh mutation",
    "delete-outside": "rm -rf outside cwd",
    "http-write": "network write",
}


def cases(name):
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("name", ["cases.jsonl", "more-cases.jsonl"])
def test_every_case_gets_its_label(fiction, name):
    assert [case for case in cases(name) if bool(fiction(case["command"])) != (case["expect"] == "ask")] == []


def test_classes_keep_the_names_of_the_original(fiction):
    named = [case for case in cases("cases.jsonl") if case["class"] in ORIGINAL_NAMES]
    assert {(case["class"], fiction(case["command"]).label) for case in named} == set(ORIGINAL_NAMES.items())


@pytest.mark.parametrize(("label", "rule"), LABELLED, ids=[rule.programs.split()[0] for _, rule in LABELLED])
def test_a_rule_agrees_with_its_examples(fiction, label, rule):
    assert rule.asks and rule.passes
    for command in rule.asks:
        found = fiction(command)
        assert found and (found.label, found.why) == (label, rule.why), command
    assert [command for command in rule.passes if fiction(command)] == []


@pytest.mark.parametrize("rule", rules.files.RULES, ids=lambda rule: rule.programs.split()[0])
def test_a_file_rule_agrees_with_its_examples(fiction, rule):
    assert rule.asks and rule.passes
    assert [command for command in (*rule.asks, *rule.passes) if fiction(command)] == list(rule.asks)


@pytest.mark.parametrize("wrapper", WRAPPERS, ids=lambda wrapper: wrapper.programs.split()[0])
def test_a_wrapper_is_seen_through(fiction, wrapper):
    def wrapped(command):
        return fiction(wrapper.example.format(command, quoted=shlex.quote(command)))

    assert wrapped("git push").label == "git push"
    assert wrapped("git status") is None
