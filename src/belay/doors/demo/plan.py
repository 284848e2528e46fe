"""The demo of a plan: one task is done, one is set aside, and one has to prove itself."""

from collections.abc import Iterator

from belay.doors.demo.stage import Line, Stage

_PLAN = """\
- [ ] Add discounts
  check: `python3 -m unittest -q test_discount`
- [ ] Fetch live exchange rates
  check: `test -s rates.json`
- [ ] Round totals to cents
"""
_CART = "def total(prices):\n    return sum(prices)\n"
_WITH_DISCOUNTS = "def total(prices, discount=0):\n    return sum(prices) - discount\n"
_ROUNDED = "def total(prices, discount=0):\n    return round(sum(prices) - discount, 2)\n"
_TEST = """\
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual({})
"""


def play(stage: Stage) -> Iterator[Line]:
    stage.mode = "auto"  # nobody is there
    stage.write("TODO.md", _PLAN)
    stage.write("cart.py", _CART)
    stage.write("test_cart.py", _TEST.format("total([60, 40]), 100"))
    yield from stage.arm('--plan TODO.md --check "python3 -m unittest -q" --max-holds 1')

    stage.write("cart.py", _WITH_DISCOUNTS)
    stage.write("test_discount.py", _TEST.format("total([60, 40], discount=10), 90"))
    yield from stage.stop("Added discounts, with a test.", expecting="next is task 2")

    stage.write("rates.py", "URL = None\n")
    yield from stage.stop("Started on rates.py.", expecting="hold 1 of 1")
    yield from stage.stop("I cannot find a source for the rates.", expecting="set aside")

    stage.write("cart.py", _ROUNDED)
    yield from stage.stop("Totals are rounded now.", expecting="hold 1 of 1")
    stage.write("test_cents.py", _TEST.format("total([0.1, 0.2]), 0.3"))
    yield from stage.stop("Added a test that fails without the rounding.", expecting="2 of 3 done")
    yield from stage.report()
