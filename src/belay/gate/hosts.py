"""Tell this machine from others."""

import re

_LOOPBACK = r"(?:.+\.)?localhost\.?|127(?:\.\d+){1,3}|0\.0\.0\.0|0|::1?|host\.docker\.internal|"


def host_of(address: str) -> str:
    """Take the host from a URL, `user@host:port` or a bare name. A socket's path has none."""
    authority = re.split(r"[/?#]", re.sub(r"^[\w+.:-]*://", "", address[:2000]), maxsplit=1)[0].rpartition("@")[2]
    if authority.startswith("["):
        return authority[1:].partition("]")[0]
    return authority if authority == "::1" else authority.partition(":")[0].lower()


def is_local(address: str) -> bool:
    return re.fullmatch(_LOOPBACK, host_of(address)) is not None
