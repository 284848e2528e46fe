"""The demo of a metric: a gain is kept, a cheaper wrong answer does not count, and the best round is put back."""

from collections.abc import Iterator

from belay.doors.demo.stage import Line, Stage

_BENCH = """\
from cart import distinct

comparisons = 0


class Item(int):
    __hash__ = int.__hash__

    def __eq__(self, other):
        global comparisons
        comparisons += 1
        return int(self) == int(other)


distinct([Item(number % 100) for number in range(300)])
print("comparisons:", comparisons)
"""
_TEST = """\
import unittest

from cart import distinct


class CartTest(unittest.TestCase):
    def test_distinct(self):
        self.assertEqual(distinct([3, 1, 3, 2]), [3, 1, 2])
"""
_CART = "def distinct(items):\n    return {}\n"
_COUNTING = "[item for at, item in enumerate(items) if not items[:at].count(item)]"
_SEARCHING = "[item for at, item in enumerate(items) if item not in items[:at]]"
_HASHING = "list(dict.fromkeys(items))"
_SORTING = "sorted(set(items), key=items.index)"


def play(stage: Stage) -> Iterator[Line]:
    stage.mode = "auto"  # nobody is there
    stage.write("bench.py", _BENCH)
    stage.write("test_cart.py", _TEST)
    stage.write("cart.py", _CART.format(_COUNTING))
    flags = '--minimize "python3 bench.py" --check "python3 -m unittest -q" --max-holds 3'
    yield from stage.arm(f"speed up distinct {flags}")
    for code, words, expecting in (
        (_SEARCHING, "The search now stops at the first match.", "a new best"),
        ("items", "Removed the search altogether.", "hold 2 of 3"),
        (_HASHING, "A dict finds the repeats.", "a new best"),
        (_SORTING, "Tried a set, sorted by position.", "converged"),
    ):
        stage.write("cart.py", _CART.format(code))
        yield from stage.stop(words, expecting=expecting)
    yield from stage.report()
