"""What the user is told after going back."""

from belay.base.text import one_line
from belay.model.replies.restores import Restored


def restored(reply: Restored) -> str:
    lines = ["belay: put back as at arming", *(f"  {one_line(path, 400)}" for path in reply.paths)]
    if reply.replaced_kept_in:
        lines.append(f"What that replaced is kept in {one_line(reply.replaced_kept_in, 400)}")
    return "\n".join(lines)
