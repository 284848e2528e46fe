"""How much the checkpoints hold. docs/checkpoints.md states each of these."""

MB = 1 << 20

FILE_BYTES = 100 * MB
PROJECT_BYTES = 2048 * MB
PROJECT_FILES = 500_000
IGNORED_BYTES = 256 * MB
IGNORED_FILES = 10_000
SPARE_DISK_BYTES = 64 * MB

HISTORY_BYTES = 1024 * MB  # what one loop may add to its first checkpoint
HISTORY_LENGTH = 500
TOTAL_BYTES = 5120 * MB  # for every loop together
