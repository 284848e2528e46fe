"""keyoku, the optional goal engine: its files are read, and its own server does the writing."""
