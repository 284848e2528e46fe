"""Turn any failure into one line for the user. A surprise also leaves its traceback in a log."""

import time
import traceback
from contextlib import suppress

from belay.base import paths
from belay.base.errors import BelayError
from belay.base.masking import mask
from belay.base.text import clean, one_line

_LOG_CHARS = 100_000


def explain(error: BaseException) -> str:
    if isinstance(error, BelayError):
        return clean(str(error))
    line = one_line(mask(f"{type(error).__name__}: {error}"[:2000]), 300)
    with suppress(OSError):
        path = paths.private_dir() / "errors.log"
        earlier = path.read_text(errors="replace") if path.exists() else ""
        entry = f"{time.strftime('%F %T')}\n{clean(mask(''.join(traceback.format_exception(error))[-10_000:]))}\n"
        paths.write_private(path, (earlier + entry)[-_LOG_CHARS:])
        line += f" (traceback in {path})"
    return f"unexpected {line}. Run `belay doctor`."
