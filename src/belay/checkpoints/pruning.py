"""Keep the checkpoints within their stated size."""

from collections.abc import Sequence

from belay.checkpoints import limits, notes
from belay.checkpoints.objects import Objects

_MAX_PACKS = 32  # each checkpoint adds one, and git opens them all


def prune(store: Objects, *, room: int) -> None:
    """Drop the oldest checkpoints until the rest add at most *room* bytes. The caller holds the lock.

    The kept ones and the newest are spared, whatever their size.
    """
    store.sweep()
    packs = _packs(store)
    if len(packs) > _MAX_PACKS:
        _drop(store, _expendable(store)[: -limits.HISTORY_LENGTH])
        _repack(store, f"--keep-pack={max(packs, key=packs.__getitem__)}")
    while sum(_packs(store).values()) > notes.read(store.folder, "baseline", 0) + room:
        expendable = _expendable(store)
        if expendable:
            _drop(store, expendable[: (len(expendable) + 1) // 2])
            _repack(store)
        if len(expendable) <= 1:
            note_baseline(store)
            return


def note_baseline(store: Objects) -> None:
    """Record the size of what pruning cannot shrink."""
    notes.write(store.folder, "baseline", sum(_packs(store).values()))


def _packs(store: Objects) -> dict[str, int]:
    return {pack.name: pack.stat().st_size for pack in store.git_dir.glob("objects/pack/*.pack")}


def _expendable(store: Objects) -> list[str]:
    """Return the refs of the checkpoints that may go, oldest first."""
    spared = {*notes.read(store.folder, "kept", {}).values(), notes.read(store.folder, "latest", {}).get("id")}
    return [ref for checkpoint, ref in store.refs().items() if checkpoint not in spared]


def _drop(store: Objects, refs: Sequence[str]) -> None:
    if refs:
        store.git.run("update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in refs).encode())


def _repack(store: Objects, *options: str) -> None:
    """Write what is still needed as one pack. git removes the old packs only once the new one is whole."""
    store.git.run("repack", "-a", "-d", "-q", "-n", *options)
    store.git.run("pack-refs", "--all")
