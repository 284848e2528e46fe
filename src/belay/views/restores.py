"""What the user is told after going back, and the difference between two checkpoints."""

from collections.abc import Sequence

from belay.base.text import clean, one_line, plural
from belay.model.replies.restores import Diff, DiffedFile, Restored
from belay.views.parts import columns, warning_lines

_LISTED = 30


def restored(reply: Restored) -> str:
    changed = [("restored", path) for path in reply.written] + [("removed", path) for path in reply.removed]
    if changed:
        headline = f"put back {plural(len(changed), 'file')} as {reply.to.when}"
    else:
        headline = f"had nothing to put back as {reply.to.when}"
    lines = [f"belay: {one_line(reply.slug, 64)} {headline}", *_rows(changed)]
    if len(changed) > _LISTED:
        lines.append(f"  `belay diff --stat --from {reply.before}` lists them all.")
    if reply.left:
        lines += ["Left as it is", *_rows([(left.path, left.why) for left in reply.left])]
    lines += warning_lines(reply.warnings)
    if reply.undo:
        lines += ["To undo this", f"  $ {clean(reply.undo)}"]
    return "\n".join(lines)


def diff(reply: Diff) -> str:
    """Return a line for each file. The patch is printed as it is, so that it can be piped."""
    added = sum(file.added or 0 for file in reply.files)
    removed = sum(file.removed or 0 for file in reply.files)
    span = f"from {reply.old.when.removeprefix('at ')} to {reply.new.when.removeprefix('at ')}"
    headline = f"belay: {one_line(reply.slug, 64)} changed {plural(len(reply.files), 'file')} {span}"
    rows = [(file.change, one_line(file.path, 400), _counts(file)) for file in reply.files]
    return "\n".join([f"{headline} (+{added} -{removed})", *columns(rows)])


def _counts(file: DiffedFile) -> str:
    if file.added is None:
        return "ignored" if file.ignored else ""
    return f"+{file.added} -{file.removed}"


def _rows(rows: Sequence[tuple[str, str]]) -> list[str]:
    lines = columns([[one_line(cell, 200) for cell in row] for row in rows[:_LISTED]])
    if len(rows) > _LISTED:
        lines.append(f"  … and {len(rows) - _LISTED} more")
    return lines
