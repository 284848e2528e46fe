"""The budget, and how it follows from the quota windows. A figure that is not known is never guessed."""

import time
from typing import NamedTuple

from belay.base.config import Config
from belay.base.jsonish import number, table

STALE_S = 30 * 60
REFILLED_S = 30 * 60
PLENTY_PCT = 85


class Window(NamedTuple):
    name: str
    left_pct: float
    resets_at: float | None

    def is_over(self, now: float) -> bool:
        return self.resets_at is not None and now >= self.resets_at


class Profile(NamedTuple):
    """Another of the user's accounts, with quota to spare."""

    label: str
    left_pct: float


class Budget(NamedTuple):
    left_pct: float | None = None
    resets_at: float | None = None
    window: str = "5h"
    weekly_left_pct: float | None = None
    last_known_left: float | None = None  # a stale figure, good only for refusing new subagents
    est_tokens_left: float | None = None
    stale: bool = False
    refilled: bool = False
    alt: Profile | None = None
    withheld: bool = False
    attribution: str | None = None
    source: str | None = None
    can_defer: bool = False  # tokenroom, and so its plan_resume tool, is there

    def is_below(self, floor_pct: float, *, or_was: bool = False) -> bool:
        left = self.last_known_left if or_was and self.left_pct is None else self.left_pct
        return left is not None and left < floor_pct and self.alt is None

    def summary(self) -> str:
        return "" if self.left_pct is None else f"{self.window}: {self.left_pct:g}% left"

    def summary_with_reset(self) -> str:
        return f"{self.summary()}, resets {self.reset_clock()}"

    def reset_clock(self) -> str:
        if self.resets_at is None:
            return "at an unknown time"
        return time.strftime("%H:%M" if self.window == "5h" else "%a %H:%M", time.localtime(self.resets_at))


def window(windows: object, key: str) -> Window | None:
    fields = table(table(windows).get(key))
    used, resets_at = number(fields.get("used_pct")), number(fields.get("resets_at"))
    if used is None or not 0 <= used <= 100:
        return None
    name = "5h" if key == "five_hour" else "weekly"
    return Window(name, round(100 - used, 1), resets_at if resets_at and 0 < resets_at < 1e11 else None)


def from_windows(windows: object, config: Config, *, updated_at: float, source: str, now: float) -> Budget:
    """A percent of the week is far more than a percent of five hours, so the week counts only once it runs low."""
    short, week = window(windows, "five_hour"), window(windows, "seven_day")
    if week and week.is_over(now):
        week = None
    low = max(config.thin_budget_pct, config.spawn_floor_pct, config.budget_floor_pct)
    binding = [short] if short and not short.is_over(now) else []
    binding += [week] if week and week.left_pct < low else []
    stale = now - updated_at > STALE_S
    if not binding:
        just_reset = short is not None and 0 <= now - (short.resets_at or 0) <= REFILLED_S
        return Budget(resets_at=short.resets_at if short else None, stale=stale, refilled=just_reset, source=source)
    name, left, resets_at = min(binding, key=lambda window: window.left_pct)
    budget = Budget(resets_at=resets_at, window=name, stale=stale, source=source)
    if stale:
        return budget._replace(last_known_left=left)
    return budget._replace(left_pct=left, weekly_left_pct=week.left_pct if week else None, refilled=left >= PLENTY_PCT)
