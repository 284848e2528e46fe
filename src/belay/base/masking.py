"""Mask credentials in text that is about to be stored or shared."""

import re

from belay.base.text import one_line

MASK = "***"

_VALUE = r"""(?:\\?"[^"\n]*"?|'[^'\n]*'?|[^\s"'&;]+)"""
_WORD = r"token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private)key|[_-](?:key|pwd|pass|auth)"
_NAME = rf"(?:{_WORD})(?:[_-][a-z0-9]{{1,20}}){{0,3}}"

# In each pattern, group 1 stays and the rest of the match is masked.
_PATTERNS = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]*",
    r"""(?i)((?:authorization|cookie)\\?["']?\s?[:=]\s?\\?["']?)[^"'\n\\]+""",
    r"(?i)(\bbearer\s+)[\w.~+/=-]{6,}",
    r"(://[^/\s:@]*:)[^/\s]+(?=[@…])",  # a quoted command may have been cut short before its @
    r"(://)[\w-]{20,}(?=[@…])",
    rf"""(?i)({_NAME}\\?["']?\s?[:=]\s?){_VALUE}""",
    rf"(?i)([?&](?:key|sig|signature|x-amz-signature)=){_VALUE}",
    rf"(?i)((?:--[\w-]{{0,30}}(?:{_NAME}|otp|auth|pass)|identified by|with password|secret_access_key)[ =]){_VALUE}",
    r"""((?:\s-[a-zA-Z]{0,4}[ua]|--user)[ =]?["']?[^\s:"'/]+:(?!//))[^\s"']+""",
    rf"(\b(?:mysql\w*|mariadb)\b[^\n|;&]{{0,200}}?\s-p){_VALUE}",
    rf"(\b(?:login|sshpass|twine|mongosh|publish)\b[^\n|;&]{{0,200}}?\s-p ?){_VALUE}",
    rf"(\bredis-cli\b[^\n|;&]{{0,200}}?\s-a |\bsecrets? set\b[^\n|;&]{{0,200}}?\s(?:-b|--body)[ =]){_VALUE}",
    r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]+",
    r"\b()(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|sk-|[sr]k_(?:live|test)_|xox[a-z]-|AIza|eyJ)[\w.-]{16,}",
    r"\b()A[KS]IA[0-9A-Z]{16}",
)


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = re.sub(pattern, rf"\1{MASK}", text)
    return text


def safe(text: str, limit: int = 300) -> str:
    """Return one masked line. Masking comes first, so that a cut never leaves part of a secret unrecognised."""
    return one_line(mask(text[: limit + 2000]), limit)
