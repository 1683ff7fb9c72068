"""What a database's owner sees of a visit."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import duckdb
import pytest
import sqlalchemy as sa

import relmine
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
from tests.servers import execute
from tests.support import singles, table

on_postgresql = pytest.mark.parametrize("databases", ["postgresql"], indirect=True)
on_servers = pytest.mark.parametrize("databases", ["postgresql", "mariadb"], indirect=True)
LINES = {"sold": table("order_id item", (1, "a"), (1, "b"), (2, "a"))}
SLEEP = {"postgresql": "pg_sleep(60) IS NOT NULL", "mariadb": "sleep(60) = 0"}
RUNNING = {
    "postgresql": "SELECT application_name AS name FROM pg_stat_activity "
    "WHERE usename = 'reader' AND datname = current_database() AND wait_event = 'PgSleep'",
    "mariadb": "SELECT id FROM information_schema.processlist "
    "WHERE user = 'reader' AND db = database() AND state = 'User sleep'",
}
UNRELATED = (
    "id int PRIMARY KEY, name text, status text, created_at timestamp",
    "id int PRIMARY KEY, customer_id int, result text",
    "product_id int, supplier_id int, cost numeric",
    "employee_id int, store_id int, salary numeric",
    "id int, order_id int, carrier text",
    "store_id int, score int",
)
DEPARTMENTS = ("crm", "billing", "hr", "ledger", "support")
OFFICE = {
    f"{department}_{name}": columns
    for department in DEPARTMENTS
    for name, columns in {
        "accounts": "account_id int, owner_id int, name text",
        "users": "user_id int, account_id int, email text",
        "notes": "note_id int, account_id int, body text",
        "contacts": "contact_id int, account_id int, phone text",
    }.items()
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """This shop has more lines and more orders than a sample holds."""
    path = tmp_path_factory.mktemp("guest") / "shop.duckdb"
    build_demo(path, DemoOptions(orders=11_000), Observer())
    return path


@pytest.fixture(scope="module")
def crowded(shop, postgresql):
    """The shop is in PostgreSQL, among 300 other tables, and its lines have a column that is of no use."""
    admin = postgresql.new_database()
    with duckdb.connect(shop, read_only=True) as source, admin.connect() as target:
        for name in ("customers", "products", "orders", "order_items"):
            rows = source.table(name)
            columns = (
                f"{c} {str(t).replace('DOUBLE', 'FLOAT')}"
                for c, t in zip(rows.columns, rows.types, strict=True)
            )
            target.exec_driver_sql(f"CREATE TABLE {name} ({', '.join(columns)})")
            with target.connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in rows.fetchall():
                    copy.write_row(row)
    execute(
        admin,
        "CREATE EXTENSION pg_stat_statements",
        "ALTER TABLE order_items ADD gift_message text",
        "UPDATE order_items SET gift_message = md5(random()::text)",
        *(f"CREATE TABLE other_{n} ({UNRELATED[n % len(UNRELATED)]})" for n in range(300)),
        *(f"INSERT INTO other_{n} VALUES (1, 1)" for n in range(300)),
        *(f"CREATE TABLE {name} ({columns})" for name, columns in OFFICE.items()),
        *(f"INSERT INTO {name} VALUES (1, 1)" for name in OFFICE),
    )
    return admin, postgresql.reader_url(admin)


def sent(admin, work):
    """Return the work's result, and the reader's statements with their calls and rows."""
    here = "(SELECT oid FROM pg_database WHERE datname = current_database())"
    execute(admin, f"SELECT pg_stat_statements_reset(0, {here}, 0)")
    result = work()
    with admin.connect() as connection:
        listing = f"SELECT query, calls, rows FROM pg_stat_statements WHERE userid = 'reader'::regrole AND dbid = {here}"
        return result, connection.exec_driver_sql(listing).all()


def passes_over(name, statements):
    return [each for each in statements if f"FROM {name}" in each.query and "LIMIT" not in each.query]


def test_discover_passes_over_the_lines_once_and_reads_no_other_table(crowded, shop):
    admin, url = crowded
    found, statements = sent(admin, relmine.connect(url).discover)
    assert found.to_arrow()["sentence"] == relmine.connect(shop).discover().to_arrow()["sentence"]
    assert sum(each.calls for each in statements) <= 40
    [lines] = passes_over("order_items", statements)
    assert lines.calls == 1
    assert "gift_message" not in lines.query
    strangers = ("other_", *OFFICE)
    assert [each.query for each in statements if any(name in each.query for name in strangers)] == []


@pytest.mark.parametrize(
    ("options", "share"),
    [
        ({"since": "2025-03-01", "until": "2025-04-01"}, 0.12),
        ({"since": "2025-12-01 12:00", "timezone": "Asia/Tokyo", "stored_timezone": "UTC"}, 0.15),
        ({"where": "orders.store_id = 2 AND quantity > 1"}, 0.2),
    ],
)
def test_the_server_holds_back_the_lines_that_are_ruled_out(crowded, shop, options, share):
    admin, url = crowded
    found, statements = sent(admin, lambda: relmine.connect(url, **options).itemsets(max_length=1))
    expected = relmine.connect(shop, **options).itemsets(max_length=1)
    assert list(found) == list(expected)
    assert found.info.baskets == expected.info.baskets
    [lines] = passes_over("order_items", statements)
    with duckdb.connect(shop, read_only=True) as whole:
        assert lines.rows < share * len(whole.table("order_items"))
    assert any(note.startswith("The database left out the lines") for note in found.info.notes)


def test_a_job_fetches_only_the_periods_that_it_compares(crowded, shop, tmp_path):
    admin, url = crowded

    def second_run(name, source):
        job = tmp_path / f"{name}.toml"
        settings = f'name = "n"\nsource = "{source}"\nstore = "{name}.duckdb"\nwindow = "30 days"'
        job.write_text(f'{settings}\n[[steps]]\ncommand = "rules"\nmax_length = 2')
        relmine.run(job, as_of="2025-06-01")
        _, statements = sent(admin, lambda: relmine.run(job, as_of="2025-07-05"))
        with duckdb.connect(tmp_path / f"{name}.duckdb", read_only=True) as store:
            counts = "SELECT rule_id, count_before, count_after FROM comparisons ORDER BY ALL"
            return store.sql(counts).fetchall(), statements

    found, statements = second_run("server", url)
    assert found == second_run("file", shop)[0] != []
    [lines] = passes_over("order_items", statements)
    with duckdb.connect(shop, read_only=True) as whole:
        assert lines.rows < 0.25 * len(whole.table("order_items"))
    with pytest.raises(relmine.DataError, match="The window has no baskets"):
        relmine.run(tmp_path / "server.toml", as_of="2026-06-01")


def test_the_sql_of_a_finding_runs_on_the_server(crowded):
    admin, url = crowded
    explained = relmine.connect(url, where="initcap(channel) <> 'X'", since="2025-02-01").explain(
        if_="pasta sauce", then="pasta"
    )
    with admin.connect() as connection:
        counted = connection.exec_driver_sql(explained.info.sql).one()
    assert counted.count == explained.to_arrow()["count"][0].as_py() > 0


@on_postgresql
def test_a_void_that_fails_the_condition_still_undoes_its_sale(databases):
    filler = [(n, "a", 1) for n in range(2, 10_002)]
    source = databases.holding({"sold": table("order_id item quantity", *filler, (1, "b", 1), (1, "b", -1))})
    assert singles(relmine.connect(source, basket="order_id", where="quantity > 0")) == {"a": 10_000}


@on_postgresql
@pytest.mark.parametrize("way", ["url", "hook", "hook of each transaction", "connection"])
def test_a_tenant_keeps_its_search_path_role_and_zone(databases, engine, way):
    url = databases.holding(LINES)
    execute(
        databases.admin,
        "CREATE SCHEMA tenant",
        "CREATE TABLE tenant.sold (order_id int, item text, sold_at timestamptz)",
        """INSERT INTO tenant.sold VALUES (1, 'tea', '2025-01-02 06:00Z'), (1, 'jam', '2025-01-02 06:00Z'),
           (2, 'tea', '2025-01-02 03:00Z')""",
    )
    wanted = {"search_path": "tenant,public", "TimeZone": "America/New_York", "role": "reader"}
    scope = "LOCAL" if "each" in way else ""
    statements = "; ".join(
        f"SET {scope} {name} = {value}".replace("America/New_York", "'America/New_York'")
        for name, value in wanted.items()
    )
    source = own = sa.create_engine(databases.admin.url)
    if way == "url":
        source = f"{url}?options=" + "%20".join(f"-c%20{name}%3D{value}" for name, value in wanted.items())
    elif way == "hook":
        sa.event.listen(own, "connect", lambda driver, _: driver.execute(statements))
    elif way == "connection":
        source = own.connect()
        source.exec_driver_sql(statements)
    else:
        sa.event.listen(own, "begin", lambda connection: connection.connection.cursor().execute(statements))
    dataset = relmine.connect(
        source, where="sold_at >= '2025-01-02' AND current_user = 'reader'", engine=engine
    )
    assert singles(dataset) == singles(dataset) == {"tea": 1, "jam": 1}
    if way == "connection":
        assert source.exec_driver_sql("SHOW transaction_read_only").scalar() == "off"
        assert source.exec_driver_sql("SELECT count(sold_at) FROM sold").scalar() == 3
        source.close()
    own.dispose()


@pytest.mark.parametrize("databases", ["mariadb"], indirect=True)
def test_a_mysql_session_is_left_as_it_was(databases, engine):
    databases.holding(LINES)
    own = sa.create_engine(databases.admin.url)
    state = "SELECT connection_id(), @@time_zone, @@sql_mode, @@sort_buffer_size"
    with own.connect() as connection:
        connection.exec_driver_sql("SET time_zone = '-05:00', sql_mode = 'ONLY_FULL_GROUP_BY'")
        before = connection.exec_driver_sql(state).one()
    assert singles(relmine.connect(own, where="now() < utc_timestamp()", engine=engine)) == {"a": 2, "b": 1}
    with own.connect() as connection:
        assert connection.exec_driver_sql(state).one() == before
    own.dispose()


@on_servers
def test_sigterm_cancels_the_query_of_a_named_connection_and_leaves_no_copy(databases, tmp_path):
    url = databases.holding(LINES)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "relmine", "itemsets", url, "--where", SLEEP[databases.kind]]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not (running := databases.query(url, RUNNING[databases.kind])):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) != 0
    assert running[0].get("name", "relmine") == "relmine"
    assert databases.query(url, RUNNING[databases.kind]) == []
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("is_in_use", [False, True])
def test_a_sqlite_file_with_a_log_gets_no_new_neighbours(tmp_path, is_in_use):
    path = tmp_path / "shop.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as owner:
        owner.executescript("""PRAGMA journal_mode = WAL; CREATE TABLE sold (order_id, item);
            INSERT INTO sold VALUES (1, 'a'), (1, 'b'), (2, 'a')""")
        if not is_in_use:
            owner.close()
        before = set(tmp_path.iterdir())
        assert singles(relmine.connect(path)) == {"a": 2, "b": 1}
        assert set(tmp_path.iterdir()) == before
