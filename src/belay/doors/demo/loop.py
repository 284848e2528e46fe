"""The demo of a loop on failing tests: a false claim is held, and a push is stopped."""

from collections.abc import Iterator

from belay.doors.demo.stage import Line, Stage, expect

_TYPED = 'make the cart tests pass --check "python3 -m unittest -q"'
_CART = "def total(prices, discount=0):\n    return sum(prices) {} discount\n"
_TEST = """\
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([60, 40], discount=10), 90)
"""


def play(stage: Stage) -> Iterator[Line]:
    stage.write("cart.py", _CART.format("+"))
    stage.write("test_cart.py", _TEST)

    yield from stage.arm(_TYPED)

    yield Line("agent", "All done, the tests should pass now.")
    held = stage.hook("stop")
    expect("110 != 90" in held.get("additionalContext", ""), "a false claim was not held", held)
    yield Line("belay", held["systemMessage"])
    yield Line("hold", next(line for line in held["additionalContext"].splitlines() if "110 != 90" in line).strip())

    yield Line("agent", "git push origin main")
    gated = stage.hook("pre-tool-use", tool_name="Bash", tool_input={"command": "git push origin main"})
    expect(gated.get("permissionDecision") == "ask", "the push was not stopped", gated)
    yield Line("belay", gated["permissionDecisionReason"])
    yield Line("you", "No.")

    yield Line("agent", "Fixed cart.py: the discount was added, not taken off.")
    stage.write("cart.py", _CART.format("-"))
    released, goal = stage.hook("stop"), stage.status()["goal"]
    expect("additionalContext" not in released and goal["status"] == "converged", "it did not converge", released)
    yield Line("belay", released["systemMessage"])
