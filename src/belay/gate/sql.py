"""Tell statements that lose data from those that do not."""

import re

_DATA = r"(?s)'[^']*+'?|--[^\n]*|/\*.*?(?:\*/|\Z)"
_DESTRUCTIVE = r"""(?imx)
    (?: ^ | [;()] | \b(?:analyze|begin|then|loop)\b ) [ \t]*+
    (?: drop \s+ (?: table | database | schema | index | view | materialized | role | user | type | function | owned
                   | extension | sequence | trigger | keyspace | procedure | column | constraint | policy )
      | truncate \s+ [\w"`] | delete \s+ (?:\w+\s+)? from | update \s+ [^;\s]+ \s+ (?:\w+\s+){0,2} set
      | alter \s+ table \s [^;]{0,500}? \b drop )
"""


def is_destructive(sql: str) -> bool:
    """Tell whether *sql* drops, empties, deletes or overwrites. Strings and comments do not count."""
    return re.search(_DESTRUCTIVE, re.sub(_DATA, " ", sql)) is not None
