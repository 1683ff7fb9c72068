"""A URL or a SQLAlchemy engine is turned into a connected database."""

import sqlalchemy as sa

from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.database import Database, first_line
from relmine.sources.passwords import shown, without_password
from relmine.sources.servers.mysql import MySQLDatabase
from relmine.sources.servers.postgresql import PostgreSQLDatabase

_CONNECT_SECONDS = 15
# The driver that each extra installs.
_EXTRAS = {
    "postgresql": ("postgres", "psycopg"),
    "mysql": ("mysql", "pymysql"),
    "mariadb": ("mysql", "pymysql"),
}


def engine_for(url: sa.URL) -> sa.Engine:
    extra, driver = _extra(url.get_backend_name())
    if "+" not in url.drivername:
        url = url.set(drivername=f"{url.drivername}+{driver}")
    patience = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_SECONDS}
    try:
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=patience)
    except (ImportError, sa.exc.NoSuchModuleError):
        remedy = (
            "" if url.drivername.endswith(driver) else f", and start the URL with {url.get_backend_name()}://"
        )
        raise InputError(
            f"the driver for {url.drivername} is not installed. Install the extra relmine[{extra}]{remedy}."
        ) from None
    except (sa.exc.ArgumentError, ValueError) as error:
        raise InputError(f"cannot use {shown(url)}: {without_password(first_line(error), url)}") from None


def connect(engine: sa.Engine, observer: Observer, is_ours: bool) -> Database:
    extra, _ = _extra(engine.dialect.name)
    try:
        connection = engine.connect()
    except (sa.exc.SQLAlchemyError, TypeError, ValueError, OSError) as error:
        cause = without_password(first_line(getattr(error, "orig", error)), engine.url)
        raise RelmineError(f"cannot connect to {shown(engine.url)}: {cause}") from None
    if extra == "postgres":
        return PostgreSQLDatabase(connection, observer, may_reconnect=is_ours)
    return MySQLDatabase(connection, observer)


def _extra(backend: str) -> tuple[str, str]:
    if backend not in _EXTRAS:
        raise InputError(
            f"cannot read {backend} databases, only DuckDB, SQLite, PostgreSQL, MySQL and MariaDB. "
            "Fetch the lines into a DataFrame or a Parquet file."
        )
    return _EXTRAS[backend]
