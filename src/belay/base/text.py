"""Make outside text safe and short enough to quote to a user or the model."""

import re

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])"
_INVISIBLE = {
    *range(0x09),
    *range(0x0B, 0x20),
    *range(0x7F, 0xA0),
    *(0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF),  # zero-width
    *range(0x2028, 0x202F),  # line separators and bidi overrides
    *range(0x2066, 0x206A),  # bidi isolates
    *range(0xE0000, 0xE0080),  # tags: a model reads them, a person does not see them
}
_CLEAN = dict.fromkeys(_INVISIBLE) | {ord("\r"): "\n"}


def clean(text: str) -> str:
    """Drop terminal escapes and invisible characters. Newlines and tabs stay."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    return text.replace("\r\n", "\n").translate(_CLEAN).encode(errors="replace").decode()


def one_line(text: str, limit: int = 120) -> str:
    """Clean *text* and fit it on one line of at most *limit* characters."""
    line = " ".join(clean(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cap_bytes(text: str, limit: int) -> str:
    """Cut *text* to at most *limit* bytes of UTF-8, on a whole character."""
    data = text.encode(errors="replace")
    if len(data) <= limit:
        return data.decode()
    return data[: max(limit - 3, 0)].decode(errors="ignore") + "…"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def duration(seconds: float) -> str:
    """Write a span of time as a person would: 0.4s, 12s, 3m 5s, 2h 10m."""
    if seconds < 10:
        return f"{round(seconds, 1):g}s"
    whole = round(seconds)
    if whole < 60:
        return f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m {whole % 60}s".removesuffix(" 0s")
    return f"{whole // 3600}h {whole % 3600 // 60}m".removesuffix(" 0m")
