"""A digest of a failure that stays the same while the failure does."""

import re
import zlib

from belay.checks.lines import MESSAGE, NAME, PLACE, SUMMARY, TITLE, Line

_VOLATILE = [
    r"\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d[\d:.,+Z-]*)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?",  # dates and times
    r"\b1\d{9}(?:\d{3})*(?:\.\d+)?\b",  # seconds since 1970
    r"\b(?:\d+[hm] ?)*\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|(?:milli)?seconds?|min|minutes?)\b",  # durations
    r"\b0x[\da-f]{6,}|@[\da-f]{6,8}\b|\b[\da-f]{8}-[\da-f-]{27}|\b(?=\d*[a-f])[\da-f]{12,}",  # addresses and ids
    r"(?:/tmp|/var/folders|/private/var)/[^\s'\":)]*|\btmp[\w.]{6,}|\bpytest-\d+",  # temporary files
    r"(?:\b(?:pid|process|thread|goroutine|worker|port|gw)|seed|\(node)[\"']?[ :=#-]*\d+|' \(\d+\)|==\d+==",
    r"(?:localhost|127\.0\.0\.1|\]):\d{4,5}",  # ports
]


def signature(detail: str, lines: list[Line]) -> str:
    """Digest what the failures say, or the whole output if none is recognised. Their order does not count."""
    telling = [line for line in lines if line.kind in (NAME, TITLE, MESSAGE)]
    telling = telling + [line for line in lines if line.kind in (PLACE, SUMMARY)] if telling else lines
    text = "\n".join({detail, *(line.text for line in telling)})
    # Dropped, not replaced: some tools print a timing only when a test is slow.
    steady = re.sub(r"(?i)" + "|".join(_VOLATILE), "", text).replace("()", "")
    ordered = sorted({" ".join(line.split()) for line in steady.split("\n")})
    return f"{zlib.crc32('|'.join(ordered).encode()):08x}"
