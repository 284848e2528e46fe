"""The table of operations is true of every door."""

import inspect

import pytest

from belay.doors.bindings import BINDINGS, SWITCHES, resolve
from belay.model.commands import BY_TOOL, COMMANDS
from belay.model.flags import ARMING
from belay.model.request import ArmRequest
from belay.model.spec import Bounds, Options
from server import exits_0
from world import ROOT, SESSION


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_each_command_has_an_operation_that_takes_its_arguments_and_both_views(command):
    binding = BINDINGS[command.name]
    fields = {parameter.field for parameter in command.every_parameter} - set(SWITCHES)
    inspect.signature(resolve(f"operations.{binding.operation}")).bind("context", **dict.fromkeys(fields))
    assert callable(resolve(f"views.{binding.view}"))
    assert callable(resolve(f"views.released.{binding.view}"))
    assert command.slash is None or (ROOT / f"commands/{command.slash}.md").exists()


def test_every_arming_flag_has_somewhere_to_go():
    assert {flag.field for flag in ARMING} <= {*ArmRequest._fields, *Bounds._fields, *Options._fields}


def test_the_server_offers_the_tables_tools_without_the_users_flags(server):
    tools = {tool["name"]: tool["inputSchema"] for tool in server.request("tools/list")["result"]["tools"]}
    assert set(tools) == set(BY_TOOL)
    assert set(tools["belay_loop_amend"]["properties"]) == {"check", "goal"}


def test_the_tools_take_the_same_options_as_the_other_doors(world, server):
    world.hook("session-start", source="startup")
    reply = server.call("belay_loop_create", objective="x", check="false", max_time="2h", unattended=True)
    assert (reply["status"]["loop"]["max_time_s"], reply["status"]["loop"]["unattended"]) == (7200, True)
    assert not [warning for warning in reply["warnings"] if "bypass" in warning]
    assert server.call("belay_status", goal="x")["goal"]["slug"] == "x"
    assert server.call("belay_loop_pause")["slug"] == "x"


@pytest.mark.parametrize("flag", [flag for flag in ARMING if flag.users_only], ids=lambda flag: flag.flag)
def test_the_agent_cannot_give_a_flag_that_loosens_a_loop(world, server, flag):
    value = "x" if flag.metavar else True
    refusal = server.call(
        "belay_loop_create", objective="x", criteria=[exits_0("false")], **{flag.name_in_tools: value}
    )
    assert f"only the user can give {flag.flag}" in refusal["error"]
    words = ["loop", "create", "--objective", "x", "--check", "false", flag.flag, *["x"] * bool(flag.metavar)]
    assert "only the user" in world.belay(*words, CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=SESSION).stderr


def test_a_draft_lets_the_agent_arm_one_loop_and_do_nothing_else(world):
    world.type("/belay-loop fix it")
    create = "belay loop create --objective x --check false"
    assert world.bash(create).silent
    for more in (
        f"{create}; {create} --check true",
        f"{create} && git push",
        "echo belay loop create; belay loop disarm",
    ):
        assert world.bash(more).decision == "ask"


def test_help_explains_the_common_flags(world):
    told = world.type("/belay-loop --help").told
    assert "--plan FILE" in told
    assert "Work through the tasks of a Markdown list." in told
