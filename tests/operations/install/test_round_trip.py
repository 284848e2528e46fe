"""Properties of the edits, over generated files."""

import codecs
import json
import shutil
from functools import partial
from pathlib import Path

import jsonpatch
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belay.operations.install import plan
from belay.operations.install.apply import apply
from belay.operations.install.document import Document

words = st.text(st.sampled_from('ab/~"\\{}[],: é😀\n'), max_size=5)
scalars = st.none() | st.booleans() | st.integers(-(10**21), 10**21) | st.floats(-1e9, 1e9) | words
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3), max_leaves=6
)
objects = st.dictionaries(words, values, max_size=3)
commands = st.sampled_from(["lint", "/opt/mine/hooks/entry", "my-belay hook stop", '"/n" "/b/bin/belay.mjs" hook stop'])
hooks = st.fixed_dictionaries({"type": st.just("command"), "command": commands})
groups = st.fixed_dictionaries({"hooks": st.lists(hooks, max_size=2)}, optional={"matcher": words})
events = st.dictionaries(st.sampled_from(["Stop", "PreToolUse", "PostToolUse"]), st.lists(groups, max_size=2))
status_lines = st.fixed_dictionaries({"type": st.just("command"), "command": words}, optional={"padding": st.just(1)})
user_settings = st.fixed_dictionaries(
    {}, optional={"env": objects, "hooks": events, "statusLine": status_lines, "z": values}
)
states = st.fixed_dictionaries({}, optional={"mcpServers": st.dictionaries(words, objects, max_size=2), "n": values})


@st.composite
def saved(draw, data):
    """*data* as some editor, or some person, might have saved it."""
    indent = draw(st.sampled_from([None, 0, 2, 4, "\t"]))
    separators = draw(st.sampled_from([(",", ":"), (",", ": "), (", ", ": "), (" , ", " : ")]))
    text = json.dumps(draw(data), indent=indent, separators=separators, ensure_ascii=draw(st.booleans()))
    text = draw(st.sampled_from(["", "\n"])) + text + draw(st.sampled_from(["", "\n", " \n\n"]))
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    bom, encoding = draw(
        st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
    )
    return bom + text.encode(encoding)


def install(**options):
    return apply(partial(plan.install, plan.Options(**options)), dry_run=False)


def uninstall():
    return apply(partial(plan.uninstall, plan.Options()), dry_run=False)


@pytest.fixture
def start_with(world, claude):
    def reset(settings_bytes, state_bytes):
        shutil.rmtree(world.home)
        world.write(claude.settings, settings_bytes)
        world.write(claude.state, state_bytes)

    return reset


@settings(max_examples=40)
@given(saved(user_settings), saved(states), st.booleans())
def test_install_agrees_with_jsonpatch_and_uninstall_gives_back_the_bytes(claude, start_with, before, state, wrap):
    start_with(before, state)
    home = claude.snapshot()
    for change in install(wrap_status_line=wrap).changes:
        if change.kind == "json":
            assert claude.read(change.path) == jsonpatch.apply_patch(json.loads(change.before), list(change.patch))
    assert install(wrap_status_line=wrap).changes == []
    uninstall()
    assert claude.snapshot() == home


@settings(max_examples=40)
@given(saved(user_settings.filter(lambda data: "belay.mjs" not in str(data))), saved(states), st.booleans())
def test_after_an_edit_in_between_uninstall_leaves_just_that_edit(claude, start_with, before, state, wrap):
    def edited(content):
        return content + " ".encode("utf-16-le" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8")

    start_with(before, state)
    install(wrap_status_line=wrap)
    for path in (claude.settings, claude.state):
        path.write_bytes(edited(path.read_bytes()))
    uninstall()
    assert claude.state.read_bytes() == edited(state)
    assert claude.read() == json.loads(before)
    if not (wrap and "statusLine" in claude.read()):  # whose command may come back with other escapes
        assert claude.settings.read_bytes() == edited(before)


@settings(max_examples=200)
@given(saved(st.fixed_dictionaries({"before": values, "it": objects, "after": values})), objects)
def test_any_patch_changes_the_text_as_it_changes_the_data(content, wanted):
    document = Document(Path("file"), content)
    document.update(("it",), wanted)
    assert json.loads(document.edited()) == json.loads(content) | {"it": wanted}


def test_new_entries_follow_the_style_of_the_file():
    def added(text):
        document = Document(Path("file"), text)
        document.add(("k",), {"a": [1]})
        return document.edited()

    assert (
        added(b'{\r\n\t"x": [1,  2]\r\n}')
        == b'{\r\n\t"x": [1,  2],\r\n\t"k": {\r\n\t\t"a": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}'
    )
    assert added(b'{"x":1.0e3}') == b'{"x":1.0e3,"k":{"a":[1]}}'
    assert added(b'{"x": "caf\xe9"}') == b'{"x": "caf\xe9", "k": {"a": [1]}}'
    assert added(b"") == b'{\n  "k": {\n    "a": [\n      1\n    ]\n  }\n}\n'
