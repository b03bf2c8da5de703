"""One function that is done at once, and one that keeps the search busy."""

import hashlib


def size(n: int) -> str:
    """The larger function is searched first."""
    if n > 100:
        return "large"
    if n > 10:
        return "medium"
    return "small"


def unlock(phrase: str) -> bool:
    if hashlib.pbkdf2_hmac("sha256", phrase.encode("utf-8", "replace"), b"salt", 20_000) == bytes(32):
        return True
    return False
