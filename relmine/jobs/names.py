"""A name with a `${VAR}` is stored as it is written, with a mark that keeps apart the histories of its values."""

import hashlib
from collections.abc import Collection

# A slow hash, so that a secret cannot be found by trying many. The store's names depend on these figures.
_COST = {"n": 2**14, "r": 8, "p": 1}
_SALT = b"relmine job name"
_MARK_BYTES = 5


def stored_name(filled: str, written: str, known: Collection[str]) -> str:
    """Return what the store calls a job or step. A history that is `known` under the filled name goes on under it."""
    if filled == written or filled in known:
        return filled
    return written + _mark(filled)


def name_among(known: Collection[str], given: str) -> str:
    """Return the known name that a user means, who may give it with its variables filled in."""
    marked = [name for name in known if "${" in name]
    if given in known or not marked:
        return given
    mark = _mark(given)
    return next((name for name in marked if name.endswith(mark)), given)


def _mark(filled: str) -> str:
    text = filled.encode(errors="surrogateescape")
    return "." + hashlib.scrypt(text, salt=_SALT, dklen=_MARK_BYTES, **_COST).hex()
