"""All that a check prints, in bounded memory and a bounded log: the start and the end are kept."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

KEPT_BYTES = 1 << 20  # at each end
# Of the middle, the lines are kept that runners print for each test or package, so that those can still be counted.
_COUNTED_LINE = (
    rb"\n(?:--- [A-Z]{4}: |ok  \t|FAIL\t|test result: |Tests: | {6}Tests  |(?:=+ )?\d+ (?:pass|fail)ed)[^\n]{0,300}"
)
_MIDDLE_BYTES = 4 << 20
_SIFTED_BYTES = 256 << 20


class Transcript:
    """`log` is the file that holds it, or None if that could not be written. The text is there either way."""

    def __init__(self, log: Path) -> None:
        self._head = bytearray()
        self._middle = bytearray()
        self._tail = bytearray()
        self._size = 0
        self._file: int | None = None
        self.folder = log.parent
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
        if len(self._tail) > KEPT_BYTES:
            self._sift(len(self._tail) - KEPT_BYTES)

    def text(self) -> str:
        return (self._head + self._ending()).decode(errors="replace")

    def close(self, mask: Callable[[str], str]) -> None:
        """Finish the log, and write it again if *mask* hides anything in it."""
        self._save(self._ending())
        text = self.text()
        masked = mask(text)
        if masked != text and self._file is not None:
            with suppress(OSError):
                os.ftruncate(self._file, 0)
                os.lseek(self._file, 0, os.SEEK_SET)
                self._save(masked.encode())
        if self._file is not None:
            with suppress(OSError):
                os.close(self._file)

    def _sift(self, size: int) -> None:
        """Drop *size* bytes from the start of the tail, and the rest of the line that they end in."""
        end = max(self._tail.find(b"\n", size, size + 1000), size)
        if self._size < _SIFTED_BYTES and len(self._middle) < _MIDDLE_BYTES:
            self._middle += b"".join(re.findall(_COUNTED_LINE, self._tail[:end]))
        del self._tail[:end]

    def _ending(self) -> bytes:
        left_out = self._size - len(self._head) - len(self._middle) - len(self._tail)
        gap = f"\n[belay left out {left_out:,} bytes here]\n".encode() if left_out else b""
        return bytes(self._middle + gap + self._tail)

    def _save(self, data: bytes) -> None:
        if self.log and self._file is not None and data:
            with suppress(OSError):
                if os.write(self._file, data) == len(data):
                    return
            self.log = None
