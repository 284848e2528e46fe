from typing import NamedTuple

from belay.base import codec


class Part(NamedTuple):
    name: str
    sizes: tuple[int, ...] = ()


class Whole(NamedTuple):
    main: Part
    spare: Part | None = None
    by_name: dict[str, Part] = {}  # noqa: RUF012


class Reordered(NamedTuple):
    added: int = 7
    spare: Part | None = None
    main: Part | None = None


WHOLE = Whole(Part("a\udcff", (1, 2)), Part("b"), {"c": Part("c")})


def test_a_record_comes_back_the_same():
    assert codec.loads(Whole, codec.dumps(WHOLE)) == WHOLE


def test_fields_may_be_reordered_added_and_removed():
    assert codec.loads(Reordered, codec.dumps(WHOLE)) == Reordered(7, WHOLE.spare, WHOLE.main)
