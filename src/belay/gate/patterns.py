"""The user's own ask patterns and overrides."""

from collections.abc import Iterable

from belay.base.config import Config
from belay.base.text import one_line
from belay.gate.finding import Finding


class Patterns:
    """Serves one call. A pattern that does not compile is skipped; one that times out errs towards asking."""

    def __init__(self, config: Config) -> None:
        self._asks = config.ask_patterns
        self._overrides = list(config.allow_overrides)
        self._slow: set[str] = set()

    def asks(self, *texts: str) -> list[Finding]:
        return [
            Finding(one_line(ask.label, 60), ask.note or f"matches your ask pattern {ask.pattern}")
            for ask in self._asks
            if self._matches(ask.pattern, texts, on_timeout=True)
        ]

    def frees(self, *texts: str) -> bool:
        return any(self._matches(override, texts, on_timeout=False) for override in self._overrides)

    def frees_shell(self, tool_name: str) -> bool:
        """Only the whole name counts: an override for `sh` is not meant for every Bash call."""
        return any(
            self._matches(override, [tool_name], on_timeout=False)
            and self._matches(f"^(?:{override})$", [tool_name], on_timeout=False)
            for override in self._overrides
        )

    def _matches(self, pattern: str, texts: Iterable[str], *, on_timeout: bool) -> bool:
        from belay.base import jsregex  # most users have no patterns

        if pattern in self._slow:
            return on_timeout
        try:
            return any(jsregex.search(pattern, text, ignore_case=True) for text in texts)
        except jsregex.BadPattern:
            return False
        except TimeoutError:
            self._slow.add(pattern)
            return on_timeout


def pattern_warnings(config: Config) -> list[str]:
    """Name each of the user's patterns that does not compile."""
    patterns = [("ask_patterns", ask.pattern) for ask in config.ask_patterns]
    patterns += [("allow_overrides", override) for override in config.allow_overrides]
    return [
        f"{key}: {one_line(pattern, 60)!r} is not a regular expression ({fault}). It is skipped until you fix it."
        for key, pattern in patterns
        if (fault := _fault(pattern))
    ]


def _fault(pattern: str) -> str:
    from belay.base import jsregex

    try:
        jsregex.search(pattern, "", ignore_case=True)
    except (jsregex.BadPattern, TimeoutError) as error:
        return one_line(str(error)) or "it takes too long"
    return ""
