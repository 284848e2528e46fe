"""All that a check prints, in bounded memory and a bounded log: the start and the end are kept."""

import os
from contextlib import suppress
from pathlib import Path

KEPT_BYTES = 1 << 20  # at each end


class Transcript:
    """`log` is the file that holds it, or None if that could not be written. The text is there either way."""

    def __init__(self, log: Path) -> None:
        self._head = bytearray()
        self._tail = bytearray()
        self._size = 0
        self._file: int | None = None
        self.log: str | None = None
        with suppress(OSError):
            log.parent.mkdir(0o700, parents=True, exist_ok=True)
            log.parent.chmod(0o700)
            log.unlink(missing_ok=True)
            self._file = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            self.log = str(log)

    def write(self, data: bytes) -> None:
        self._size += len(data)
        room = KEPT_BYTES - len(self._head)
        if room:
            self._head += data[:room]
            self._save(data[:room])
        self._tail += data[room:]
        del self._tail[:-KEPT_BYTES]

    def text(self) -> str:
        return (self._head + self._ending()).decode(errors="replace")

    def close(self) -> None:
        self._save(self._ending())
        if self._file is not None:
            with suppress(OSError):
                os.close(self._file)

    def _ending(self) -> bytes:
        left_out = self._size - len(self._head) - len(self._tail)
        return (f"\n[belay left out {left_out:,} bytes here]\n".encode() if left_out else b"") + self._tail

    def _save(self, data: bytes) -> None:
        if self.log and self._file is not None and data:
            with suppress(OSError):
                if os.write(self._file, data) == len(data):
                    return
            self.log = None
