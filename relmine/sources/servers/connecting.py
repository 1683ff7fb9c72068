"""A URL, an engine or a connection of SQLAlchemy is turned into a connected database."""

import threading
from contextlib import ExitStack, suppress

import sqlalchemy as sa

from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.options.source import ModelOptions
from relmine.sources.database import Database, first_line
from relmine.sources.mirror import Mirror
from relmine.sources.passwords import shown, without_password
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.drivers import APPLICATION_KEYWORDS, driver_for
from relmine.sources.servers.mysql import MySQLDatabase
from relmine.sources.servers.postgresql import PostgreSQLDatabase
from relmine.sources.servers.warehouse import Warehouse

_CONNECT_SECONDS = 15
_TIMED_BACKENDS = ("postgresql", "mysql", "mariadb")
# A connection runs one statement at a time, so commands take turns on a borrowed one.
_BORROWING = threading.RLock()


def engine_for(url: sa.URL) -> sa.Engine:
    """Return an engine that names relmine to the server. Whatever the URL itself sets is left as it is."""
    backend = url.get_backend_name()
    known = driver_for(backend)
    _, _, driver = url.drivername.partition("+")
    if known.default and not driver:
        driver = known.default
        url = url.set(drivername=f"{backend}+{driver}")
    defaults: dict[str, object] = {"connect_timeout": _CONNECT_SECONDS} if backend in _TIMED_BACKENDS else {}
    # ClickHouse inside this process has no server to tell, and refuses the name.
    if url.query.get("interface") != "chdb" and (keyword := APPLICATION_KEYWORDS.get(driver or backend)):
        defaults[keyword] = "relmine"
    unset = {key: value for key, value in defaults.items() if key not in url.query}
    # Looking for the hstore type would cost three statements.
    own = {"use_native_hstore": False} if driver.startswith("psycopg") else {}
    try:
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=unset, **own)
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        package = known.package or f"the package with SQLAlchemy's dialect for {backend}"
        if driver not in ("", known.default) and isinstance(error, ImportError):
            package = error.name or driver
        raise InputError(f"the driver for {url.drivername} is not installed. Install {package}.") from None
    except (sa.exc.ArgumentError, ValueError) as error:
        raise InputError(f"cannot use {shown(url)}: {without_password(first_line(error), url)}") from None


def connect(
    source: sa.Engine | sa.Connection, is_ours: bool, options: ModelOptions, observer: Observer
) -> Database:
    """Return the server itself if it is to count, and else its mirror."""
    counts = getattr(options, "engine", None) == "sql"
    with ExitStack() as stack:
        if isinstance(source, sa.Connection):
            stack.enter_context(_BORROWING)
            connection = source
        else:
            connection = opened(source)
            stack.callback(_close, connection)
        server: ServerDatabase
        if connection.dialect.name == "postgresql":
            server = PostgreSQLDatabase(connection, observer, counts, is_ours, is_lent=connection is source)
        elif connection.dialect.name in ("mysql", "mariadb"):
            server = MySQLDatabase(connection, observer, counts)
        else:
            server = Warehouse(connection, observer, (options.table or "").rpartition(".")[0] or None)
        server.after_close(stack.pop_all().close)
    return server if counts and not isinstance(server, Warehouse) else Mirror(server)


def opened(engine: sa.Engine) -> sa.Connection:
    try:
        return engine.connect()
    # Some drivers raise errors of their own before SQLAlchemy can wrap them.
    except Exception as error:
        cause = without_password(first_line(getattr(error, "orig", None) or error), engine.url)
        raise RelmineError(f"cannot connect to {shown(engine.url)}: {cause}") from None


def _close(connection: sa.Connection) -> None:
    # The server may be gone, and the error that matters has been raised.
    with suppress(Exception):
        connection.close()
