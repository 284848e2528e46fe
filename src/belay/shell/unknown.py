"""Stand-ins for text that only running a command would give. They travel inside ordinary strings."""

UNKNOWN = "\ue000"  # any text
NAME = "\ue001"  # some name below a folder, as `find` or `ls` prints
DOWNLOAD = "\ue002"  # whatever a remote server answers
SETUP = UNKNOWN + "\ue009"  # any text, from a command that prints settings for `eval`
PIPE = "\ue004"  # starts the word that `<(...)` stands for; the rest is what it would print


def known(text: str) -> bool:
    return UNKNOWN not in text and NAME not in text and DOWNLOAD not in text


def shown(text: str) -> str:
    return text.replace(SETUP, "…").replace(UNKNOWN, "…").replace(NAME, "…").replace(DOWNLOAD, "…")


def wildcard(text: str) -> str:
    """Return *text* as a pattern in which each stand-in matches anything."""
    return shown(text).replace("…", "*")
