"""Tell statements that lose data from those that do not."""

import re

_DATA = r"(?s)'[^']*+'?|--[^\n]*|/\*.*?(?:\*/|\Z)"
_START = r"(?imx) (?: ^ | [;()] | \b(?:analyze|begin|then|loop)\b ) [ \t]*+"
_LOSES_ROWS = r"""drop \s+ (?: table | database | schema | keyspace | column | owned | measurement | series )
    | truncate \s+ [\w"`] | delete \s+ (?:\w+\s+)? from | update \s+ [^;\s]+ \s+ (?:\w+\s+){0,2} set
    | alter \s+ table \s [^;]{0,500}? \b drop"""
_DROPS_OTHER = r"""drop \s+ (?: index | view | materialized | role | user | type | function | extension | sequence
    | trigger | procedure | constraint | policy )"""
_ONE_ROW = r"""(?i)\bwhere\s+[\w."`]*?(?:id|email|name|slug|key)["`]?\s*=\s*[\d$?:%\w]{0,20}\s*["']?\s*$"""


def is_destructive(sql: str) -> bool:
    """Tell whether *sql* drops, empties, deletes or overwrites anything. Strings and comments do not count."""
    return re.search(f"{_START} (?: {_LOSES_ROWS} | {_DROPS_OTHER} )", re.sub(_DATA, " ", sql)) is not None


def bulk_losses(sql: str) -> list[str]:
    """Return the statements in *sql* that drop, empty or change more rows than one that they name."""
    statements = re.sub(_DATA, " ", sql).split(";")
    losing = [each for each in statements if re.search(f"{_START} (?: {_LOSES_ROWS} )", each)]
    return [statement for statement in losing if not re.search(_ONE_ROW, statement[-200:])]
