"""Database URLs are read and shown in such a way that no password is ever printed or stored."""

import re
from urllib.parse import quote

import sqlalchemy as sa

from relmine.errors import InputError

_SECRET = "pass|pwd|secret|token|credential"
_SETTING = re.compile(rf"((?:{_SECRET})\w*\s*=\s*)('[^']*'|[^\s&;]+)", re.IGNORECASE)
_LOGIN = re.compile(r"(:/+[^:/@]*:|^[^:/@]+:(?![/\\])).*@")


def parse_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(re.sub("^postgres(?=[:+])", "postgresql", text))
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # The rest of a password that holds an @ would pass for the host, and be shown.
    if url is None or (url.username is not None and "@" in f"{url.host}{url.database}"):
        raise InputError(
            "cannot read the URL. Write it as postgresql://user:password@host:5432/database, "
            "with %40 for an @ in the password."
        )
    return url


def shown(url: sa.URL) -> str:
    return masked(url.render_as_string(hide_password=True))


def masked(text: str) -> str:
    """Hide any password in text that may be a connection string, however mistyped."""
    return _LOGIN.sub(r"\1***@", _SETTING.sub(r"\1***", text))


def without_password(message: str, url: sa.URL) -> str:
    secrets = [url.password, *(value for key, value in url.query.items() if re.search(_SECRET, key, re.I))]
    for secret in map(str, filter(None, secrets)):
        message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
    return message
