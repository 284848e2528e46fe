"""How much the checkpoints hold. docs/checkpoints.md states each of these."""

MB = 1 << 20
GB = 1 << 30

FILE_BYTES = 100 * MB
PROJECT_BYTES = 2 * GB
PROJECT_FILES = 500_000
IGNORED_BYTES = 256 * MB
IGNORED_FILES = 10_000
SPARE_DISK_BYTES = 64 * MB

HISTORY_BYTES = 1 * GB  # what one loop may add to its first checkpoint
HISTORY_LENGTH = 500
TOTAL_BYTES = 5 * GB  # for every loop together
