"""Disks and partitions."""

import re

from belay.gate.rules.rule import Rule, mentions
from belay.shell.command import Command
from belay.shell.unknown import UNKNOWN

_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", UNKNOWN)


def _is_disk(path: str) -> bool:
    return path.startswith(tuple(f"/dev/{name}" for name in _DISKS))


def _writes_to_disk(command: Command) -> bool:
    if f"of={UNKNOWN}" in command.args:  # the variable's name is all there is to go by
        return bool(re.search(r"(?i)\bof=\W{1,3}\w{0,40}(?:dev|disk|drive|usb|card)", command.source))
    return any(arg.startswith("of=") and _is_disk(arg[3:]) for arg in command.args)


def _names_disk(command: Command) -> bool:
    return any(arg.startswith(("/dev/", UNKNOWN)) for arg in command.args)


RULES = [
    Rule(
        "dd dcfldd",
        "",
        "overwrites a disk",
        when=_writes_to_disk,
        asks=["dd if=a.img of=/dev/sda"],
        passes=["dd if=/dev/sda of=a.img", "dd if=a of=/dev/null", 'dd if=/dev/zero of="$IMAGE"'],
    ),
    Rule(
        "> >> tee cp ddrescue bmaptool",
        "",
        "overwrites a disk",
        when=lambda command: _is_disk(command.argv[-1]),
        asks=["cat a.img > /dev/sdb", "cp a.iso /dev/disk2"],
        passes=["echo a > /dev/stderr", "cp /dev/sda a.img"],
    ),
    Rule(
        "mkfs mke2fs mkswap mkdosfs mkntfs mkexfatfs newfs blkdiscard pvcreate pvremove",
        "",
        "erases a disk",
        when=_names_disk,
        asks=["mkfs.xfs /dev/sdb1"],
        passes=["mkfs.ext4 build/root.img"],
    ),
    Rule(
        "wipefs",
        "",
        "erases a disk",
        needs="-a --all -o --offset",
        unless="-n --no-act",
        asks=["wipefs -a /dev/sdb"],
        passes=["wipefs /dev/sdb"],
    ),
    Rule(
        "fdisk sfdisk gdisk sgdisk cfdisk",
        "",
        "repartitions a disk",
        unless="-l --list -p --print --dump -J --json --no-act --pretend",
        when=_names_disk,
        asks=["sgdisk --zap-all /dev/sdb"],
        passes=["fdisk -l /dev/sda"],
    ),
    Rule(
        "parted cryptsetup diskutil zfs zpool nvme mdadm hdparm",
        "",
        "erases a disk or a volume",
        when=mentions(
            "mklabel mkpart rm resizepart luksFormat luksErase erase* partitionDisk zeroDisk secureErase reformat"
            " deleteVolume destroy rollback format sanitize --create --zero-superblock --security-erase*"
        ),
        asks=["parted -s /dev/sdb mklabel gpt", "zfs destroy tank/a", "diskutil eraseDisk APFS a disk2"],
        passes=["parted /dev/sda print", "diskutil list"],
    ),
    Rule("lvremove vgremove lvreduce", "", "erases a volume", asks=["lvremove vg/a"], passes=["lvremove --help"]),
    Rule(
        "badblocks",
        "",
        "overwrites a disk",
        needs="-w",
        asks=["badblocks -wsv /dev/sdb"],
        passes=["badblocks /dev/sdb"],
    ),
]
