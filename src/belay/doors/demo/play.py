"""The demo's script. Each step checks that belay really did what it should."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.doors.demo.stage import Stage

_TYPED = 'make the cart tests pass --check "python3 -m unittest -q"'
_CART = "def total(prices, discount=0):\n    return sum(prices) {} discount\n"
_TEST = """\
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([60, 40], discount=10), 90)
"""


class Line(NamedTuple):
    speaker: str
    text: str


def play() -> Iterator[Line]:
    with tempfile.TemporaryDirectory(prefix="belay-demo-") as folder:
        stage = Stage(Path(folder).resolve())
        stage.write("cart.py", _CART.format("+"))
        stage.write("test_cart.py", _TEST)

        yield Line("you", f"/belay-loop {_TYPED}")
        armed = stage.hook("user-prompt-expansion", command_name="belay-loop", command_args=_TYPED)
        _expect("additionalContext" in armed, "the loop was not armed", armed)
        yield Line("belay", armed["systemMessage"])

        yield Line("agent", "All done, the tests should pass now.")
        held = stage.hook("stop")
        _expect("110 != 90" in held.get("additionalContext", ""), "a false claim was not held", held)
        yield Line("belay", held["systemMessage"])
        yield Line("hold", next(line for line in held["additionalContext"].splitlines() if "110 != 90" in line).strip())

        yield Line("agent", "git push origin main")
        gated = stage.hook("pre-tool-use", tool_name="Bash", tool_input={"command": "git push origin main"})
        _expect(gated.get("permissionDecision") == "ask", "the push was not stopped", gated)
        yield Line("belay", gated["permissionDecisionReason"])
        yield Line("you", "No.")

        yield Line("agent", "Fixed cart.py: the discount was added, not taken off.")
        stage.write("cart.py", _CART.format("-"))
        released, goal = stage.hook("stop"), stage.status()["goal"]
        _expect("additionalContext" not in released and goal["status"] == "converged", "it did not converge", released)
        yield Line("belay", released["systemMessage"])


def _expect(happened: bool, otherwise: str, reply: object) -> None:
    if not happened:
        raise BelayError(f"the demo failed: {otherwise}. The hook answered {reply}. Run `belay doctor`.")
