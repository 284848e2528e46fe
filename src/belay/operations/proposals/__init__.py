"""Work that could use a loop. Nothing here ever arms one."""
