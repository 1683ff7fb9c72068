import json
import sqlite3
import subprocess
import sys

import pytest
import sqlalchemy as sa

import relmine
from relmine.sources import duckdb_file
from relmine.sources.servers.base import ServerDatabase
from tests.databases import KINDS
from tests.servers import PASSWORD, execute, free_port
from tests.support import counts, run, sets, singles, table

LINES = {"sold": table("order_id item", (1, "a"), (1, "b"), (2, "a"))}
on_servers = pytest.mark.parametrize("databases", ["postgresql", "mariadb"], indirect=True)
on_postgresql = pytest.mark.parametrize("databases", ["postgresql"], indirect=True)


@pytest.mark.parametrize("databases", KINDS[1:], indirect=True)
def test_an_engine_is_a_source_and_stays_usable(databases, engine):
    databases.holding(LINES)
    own = sa.create_engine(databases.admin.url)
    assert singles(relmine.connect(own, engine=engine)) == {"a": 2, "b": 1}
    execute(own, "DELETE FROM sold WHERE item = 'b'")
    assert singles(relmine.connect(own, engine=engine)) == {"a": 2}
    own.dispose()


@pytest.mark.parametrize("databases", KINDS[1:], indirect=True)
def test_a_command_reads_one_snapshot(databases, engine, monkeypatch):
    source = databases.holding(LINES)
    if databases.kind == "sqlite":
        execute(databases.admin, "PRAGMA journal_mode = WAL")
    announce = ServerDatabase._announce

    def write_meanwhile(self, sql, purpose):
        execute(databases.admin, "INSERT INTO sold VALUES (2, 'b'), (3, 'a')")
        return announce(self, sql, purpose)

    monkeypatch.setattr(ServerDatabase, "_announce", write_meanwhile)
    assert counts(relmine.connect(source, engine=engine).itemsets()) == sets(a=2, b=1, a_b=1)


@on_postgresql
def test_postgresql_is_fetched_through_arrow(databases):
    with relmine.connect(databases.holding(LINES), engine="bitmap")._running(show_sql=False) as run:
        assert run.baskets().database._server._streaming is not None


@on_postgresql
def test_not_even_an_administrators_query_can_write(databases):
    databases.holding(LINES)
    execute(databases.admin, "CREATE SEQUENCE tickets")
    with pytest.raises(relmine.RelmineError, match="read-only"):
        relmine.connect(databases.admin, where="nextval('tickets') > 0").itemsets()


@on_postgresql
def test_schemas_views_uuids_and_zones(databases, engine):
    databases.holding({})
    execute(
        databases.admin,
        'CREATE SCHEMA "Sales"',
        'CREATE TABLE "Sales".goods (code numeric PRIMARY KEY, name text)',
        'CREATE TABLE "Sales".raw (cart_id uuid, what numeric REFERENCES "Sales".goods, sold_at timestamptz)',
        'CREATE VIEW "Sales".recent AS SELECT * FROM "Sales".raw',
        """INSERT INTO "Sales".goods VALUES (1, 'tea'), (2, 'jam')""",
        """INSERT INTO "Sales".raw SELECT md5('x')::uuid, code, '2025-01-03 23:00Z' FROM "Sales".goods""",
    )
    shop = relmine.connect(databases.admin, attributes=["weekday"], engine=engine)
    assert singles(shop) == {"weekday=Friday": 1, "tea": 1, "jam": 1}
    assert singles(relmine.connect(databases.admin, table="Sales.recent", item="what")) == {"1": 1, "2": 1}


@on_servers
def test_the_password_is_never_shown(databases):
    url = databases.holding(LINES)
    done = run("itemsets", url, "--format", "json", "--show-sql")
    assert json.loads(done.stdout)["info"]["baskets"] == 2
    refused = run("itemsets", url.replace("reader", "stranger"))
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert PASSWORD[:4] not in done.stdout + done.stderr + refused.stderr + repr(relmine.connect(url))


@pytest.mark.parametrize(
    "source",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/shop",
        "postgres://me@127.0.0.1:{port}/shop?password=hunter2",
        "mysql://me:a@hunter2@127.0.0.1:{port}/shop",
        "mysql://me:hunter2/shop",
        "postgresql:/me:hunter2@127.0.0.1/shop",
        "host=127.0.0.1 password=hunter2",
        "oracle://me:hunter2@127.0.0.1:{port}/shop",
    ],
)
def test_no_error_shows_a_password(source):
    with pytest.raises(relmine.RelmineError) as error:
        relmine.connect(source.format(port=free_port())).rules()
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"), [("postgresql", "psycopg", "postgres"), ("mysql", "pymysql", "mysql")]
)
def test_a_missing_driver_names_the_extra(scheme, driver, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(relmine.InputError, match=rf"relmine\[{extra}\]"):
        relmine.connect(f"{scheme}://127.0.0.1:{free_port()}/shop")


@pytest.mark.parametrize("source", ["{}/a.duckdb", "{}/a.sqlite", "sqlite:///{}/a.db", "duckdb:///{}/a.db"])
def test_a_mistyped_path_creates_no_file(source, tmp_path):
    with pytest.raises(relmine.InputError, match="there is no file"):
        relmine.connect(source.format(tmp_path)).rules()
    assert list(tmp_path.iterdir()) == []


def test_a_locked_duckdb_file_gets_a_clear_message(tmp_path, monkeypatch):
    monkeypatch.setattr(duckdb_file, "LOCK_WAIT_SECONDS", 0.2)
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    path, pipe = tmp_path / "shop.duckdb", subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=pipe, stdout=pipe) as holder:
        holder.stdout.readline()
        with pytest.raises(relmine.RelmineError, match="locked by another process"):
            relmine.connect(path).rules()
        holder.communicate(b"\n")


def test_sqlite_columns_may_mix_types_and_views_may_be_broken(engine):
    connection = sqlite3.connect(":memory:")
    connection.executescript("""
        CREATE TABLE lines (order_id, item, quantity);
        INSERT INTO lines VALUES (1, 7, 1), ('1', '007', '2'), (2, '7', 1.5), (2, 'tea', '-1');
        CREATE TABLE gone (x); CREATE VIEW broken AS SELECT * FROM gone; DROP TABLE gone;""")
    assert counts(relmine.connect(connection, engine=engine).itemsets()) == sets(
        **{"7": 2, "007": 1, "7_007": 1}
    )
