"""`--into` replaces a table in one step, in each of four databases."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
import sqlalchemy as sa
from click.testing import CliRunner

import relmine
from relmine.cli.commands import app
from relmine.output.result import Info, Result
from tests.servers import PASSWORD

SHOP = (
    "CREATE TABLE sales (order_id INTEGER, product VARCHAR(20))",
    "INSERT INTO sales VALUES (1, 'tea'), (1, 'milk'), (2, 'tea'), (2, 'milk'), (3, 'tea'), (3, 'jam')",
)
ODD = ["", None, 'a "b", {c}', "back\\slash\\", "\\.", "NULL", "two\r\nlines", "%s ' ; --", "é 🍵", "007"]
on_servers = pytest.mark.parametrize("target", ["postgresql", "mariadb"], indirect=True)


class Target:
    def __init__(self, kind, location, engine=None):
        self.kind = kind
        self.location = str(location)
        self.engine = engine

    @contextmanager
    def session(self):
        """A function that runs statements on one connection, which commits each unless told to begin."""
        if self.engine:
            connection = self.engine.raw_connection()
        elif self.kind == "sqlite":
            connection = sqlite3.connect(self.location, isolation_level=None)
        else:
            connection = duckdb.connect(self.location)
        with closing(connection):
            cursor = connection.cursor()

            def run(sql):
                cursor.execute(sql)
                return list(cursor.fetchall()) if cursor.description else []

            if self.kind == "mariadb":
                run("SET sql_mode = 'ANSI_QUOTES'")
            yield run

    def run(self, *statements):
        with self.session() as run:
            return [run(sql) for sql in statements][-1]

    def tables(self):
        if self.kind == "sqlite":
            return {name for (name,) in self.run("SELECT name FROM sqlite_master WHERE type = 'table'")}
        home = "database()" if self.kind == "mariadb" else "current_schema()"
        listing = f"SELECT table_name FROM information_schema.tables WHERE table_schema = {home}"
        return {name for (name,) in self.run(listing)}

    def write(self, name="offers", **columns):
        Result(pa.table(columns), Info(notes=[])).into(self.location, name)


@pytest.fixture(params=["duckdb", "sqlite", "postgresql", "mariadb"])
def target(request, tmp_path):
    if request.param in ("duckdb", "sqlite"):
        return Target(request.param, tmp_path / f"shop.{request.param}")
    engine = request.getfixturevalue(request.param).new_database()
    return Target(request.param, engine.url.render_as_string(), engine)


def job_file(folder, source, *steps):
    text = f'name = "nightly"\nsource = "{source}"\nstore = "runs.duckdb"\n'
    text += "".join(f'[[steps]]\ncommand = "itemsets"\nmin_count = 2\n{step}\n' for step in steps)
    (folder / "job.toml").write_text(text)
    return folder / "job.toml"


def test_odd_text_and_names_stay_as_they_are(target):
    for _ in range(2):
        target.write(
            'se"l`ect %s; --', **{"n": range(len(ODD)), "for": ODD, "100% `x`": [[text] for text in ODD]}
        )
    rows = target.run('SELECT "for", "100% `x`" FROM "se""l`ect %s; --" ORDER BY n')
    lists = [json.loads(row[1]) if target.kind in ("sqlite", "mariadb") else row[1] for row in rows]
    assert [row[0] for row in rows] == ODD
    assert lists == [[text] for text in ODD]


def test_values_keep_their_types(target):
    values = {
        "whole": 2**62 + 1,
        "wide": Decimal(10**30 + 1),
        "share": 0.1 + 0.2,
        "flag": True,
        "bytes": b"\x00\xff\\",
        "day": date(2025, 1, 31),
        "moment": datetime(2025, 1, 31, 18, 0, 1, 5),
        "nothing": None,
    }
    more = {"nested": [{"a": [1]}, None], "numbers": [[], None]}
    target.write(**{name: [value, None] for name, value in values.items()}, **more)
    target.run("CREATE INDEX kept ON offers (whole)")
    target.write(**{name: [value, None] for name, value in values.items()}, **more)
    target.run("DROP INDEX kept" + (" ON offers" if target.kind == "mariadb" else ""))
    if target.kind == "sqlite":
        values |= {name: str(values[name]) for name in ("wide", "day", "moment")}
    full, empty = target.run("SELECT * FROM offers ORDER BY whole IS NULL")
    assert full[:-2] == tuple(values.values())
    assert full[-2:] in [({"a": [1]}, []), ('{"a":[1]}', "[]")]
    assert set(empty) == {None}


def test_a_view_survives_new_rows_and_new_columns(target):
    target.write(n=[1], gone=["a"])
    target.run("CREATE VIEW shown AS SELECT n FROM offers")
    target.write(n=[2], gone=["b"])
    assert target.run("SELECT * FROM shown") == [(2,)]
    target.write(n=[3], added=[0.5])
    assert target.run("SELECT * FROM shown") == [(3,)]
    assert target.run("SELECT * FROM offers") == [(3, 0.5)]
    assert target.tables() - {"shown"} == {"offers"}


@pytest.mark.parametrize(
    "statements",
    [
        ["DROP TABLE offers", "CREATE TABLE mine AS SELECT 1 AS n"],
        ["CREATE VIEW mine AS SELECT * FROM offers"],
        ["ALTER TABLE offers RENAME TO mine"],
    ],
    ids=["table", "view", "renamed"],
)
def test_what_relmine_did_not_make_is_refused_before_mining(target, statements, monkeypatch):
    target.write("mine", n=[5])
    target.write(n=[1])
    target.run("DROP TABLE mine", *statements)
    monkeypatch.setattr("relmine.api.Dataset._running", None)
    with pytest.raises(relmine.InputError, match="did not make it"):
        relmine.connect([["tea"]]).rules(into=target.location, into_table="mine")
    with pytest.raises(relmine.InputError, match="did not make it"):
        target.write("mine", n=[2])
    assert target.run("SELECT * FROM mine") == [(1,)]


def test_the_source_takes_results_and_is_read_as_before(target, tmp_path):
    target.run(*SHOP)
    shop = relmine.connect(target.location)
    before = str(shop.inspect())
    target.write("order_lines", order_id=[n // 2 for n in range(99)], product=list("abc") * 33)
    shop.itemsets(min_count=2, into=target.location, into_table="first")
    with shop.snapshot() as held:
        held.rules(min_count=9, into=target.location, into_table="empty")
    steps = (f'into = "{target.location}"\ninto_table = "{name}"' for name in ("first", "second"))
    relmine.run(job_file(tmp_path, target.location, *steps))
    assert str(shop.inspect()) == before
    assert target.run('SELECT antecedent, lift FROM "empty"') == []
    for name in ("first", "second"):
        assert target.run(f'SELECT "count" FROM "{name}" ORDER BY 1') == [(2,), (2,), (3,)]


def test_a_job_that_fails_late_leaves_the_tables_alone(target, tmp_path, monkeypatch):
    target.run(*SHOP)
    relmine.connect(target.location).itemsets(min_count=3, into=target.location, into_table="same")
    target.write("other", count=[7])
    steps = (f'into = "{target.location}"\ninto_table = "{name}"' for name in ("same", "other", "missing"))
    monkeypatch.setattr("relmine.jobs.running.record", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        relmine.run(job_file(tmp_path, target.location, *steps))
    assert target.run('SELECT "count" FROM same UNION ALL SELECT "count" FROM other') == [(3,), (7,)]
    assert target.tables() == {"sales", "same", "other"}


KILLED = """
import os, signal, sys
import pyarrow as pa
from relmine.options.output import OutputOptions
from relmine.output import tables

options = OutputOptions(into=sys.argv[1], into_table="offers")
other = OutputOptions(into=sys.argv[1], into_table="reshaped")
with tables.replacing([(options, pa.table({"n": range(5000)})), (other, pa.table({"m": range(5000)}))]):
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_kill_leaves_the_old_tables_whole_and_the_next_run_clears_up(target, tmp_path):
    target.write(n=[1, 2])
    target.write("reshaped", n=[3])
    assert subprocess.run([sys.executable, "-c", KILLED, target.location]).returncode == -signal.SIGKILL
    assert target.run("SELECT n FROM offers UNION ALL SELECT n FROM reshaped ORDER BY 1") == [
        (1,),
        (2,),
        (3,),
    ]
    target.write("reshaped", n=[4])
    assert target.tables() == {"offers", "reshaped"}
    assert [path.name for path in tmp_path.iterdir()] in ([], [f"shop.{target.kind}"])


@on_servers
def test_an_open_transaction_never_finds_the_table_empty(target):
    target.run(*SHOP)
    target.write(n=[1])
    with target.session() as run:
        run(
            "SET SESSION "
            + "CHARACTERISTICS AS " * (target.kind == "postgresql")
            + "TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        run("BEGIN")
        run("SELECT * FROM offers")
        target.write(n=[2])
        assert run("SELECT * FROM offers") == [(1,)]
        run("COMMIT")
        run("BEGIN")
        run("SELECT * FROM sales")
        target.write(m=[3])
        if target.kind == "postgresql":
            assert run("SELECT * FROM offers") == [(3,)]
        else:
            with pytest.raises(Exception, match="definition has changed"):
                run("SELECT * FROM offers")


@on_servers
def test_a_table_that_a_foreign_key_points_at_is_left_alone(target):
    target.write(n=[1])
    target.run(
        "CREATE UNIQUE INDEX one ON offers (n)",
        "CREATE TABLE clicks (n BIGINT, FOREIGN KEY (n) REFERENCES offers (n) ON DELETE CASCADE)",
    )
    with pytest.raises(relmine.InputError, match="foreign key"):
        target.write(n=[2])


@on_servers
def test_the_password_is_neither_shown_nor_stored(target, request, tmp_path, monkeypatch):
    target.run(*SHOP)
    url = request.getfixturevalue(target.kind).reader_url(target.engine)
    arguments = [target.location, "--into", url, "--into-table", "offers"]
    refused = CliRunner().invoke(app, ["itemsets", *arguments]).exception
    assert "denied" in str(refused)
    home = "SCHEMA public" if target.kind == "postgresql" else f"{target.engine.url.database}.*"
    target.run(f"GRANT ALL ON {home} TO reader")
    done = CliRunner().invoke(
        app, ["report", *arguments, "-o", tmp_path / "page.html"], catch_exceptions=False
    )
    assert "to offers in" in done.output
    monkeypatch.setenv("SECRET", PASSWORD)
    variable = sa.make_url(url).render_as_string().replace("***", "${SECRET}")
    job = job_file(tmp_path, target.location, f'into = "{variable}"\ninto_table = "offers"')
    logged = CliRunner().invoke(app, ["run", str(job)], catch_exceptions=False).output
    with duckdb.connect(tmp_path / "runs.duckdb") as store:
        stored = [store.table(name).to_arrow_table().to_pylist() for name in ("runs", "steps")]
    assert "reader:***@" in str(stored)
    assert "s3cr" not in f"{refused}{done.output}{logged}{stored}{(tmp_path / 'page.html').read_text()}"


@pytest.mark.parametrize("target", ["duckdb", "postgresql"], indirect=True)
def test_a_schema_can_be_named(target):
    target.run("CREATE SCHEMA shop", "CREATE TABLE offers AS SELECT 1 AS n")
    target.write("shop.offers", n=[2])
    target.write("shop.offers", n=[3])
    schema = "shop.shop" if target.kind == "duckdb" else "shop"
    assert target.run(f"SELECT * FROM offers UNION ALL SELECT * FROM {schema}.offers") == [(1,), (3,)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"into_table": None}, "go together"),
        ({"into": "trino://me:s3cret@127.0.0.1/x"}, "in one step"),
        ({"into": "postgresql:/me:s3cret@127.0.0.1/x"}, "as a URL"),
        ({"into": "sqlite://"}, "in memory"),
        ({"into": "new.csv"}, "which database"),
        ({"into": "notes.db"}, "neither"),
        ({"into": "nowhere/new.db"}, "no folder"),
        ({"output": "new.db", "format": "csv"}, "twice"),
        ({"into_table": "a.b.c"}, "schema.table"),
        ({"into_table": "a.b"}, "no schemas"),
    ],
)
def test_a_wrong_call_is_explained_and_writes_nothing(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.db").write_text("mine")
    with pytest.raises(relmine.InputError, match=cause) as raised:
        relmine.connect([["tea"]]).rules(**{"into": "new.db", "into_table": "offers"} | options)
    assert "s3cret" not in str(raised.value)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.db"]


def test_a_job_cannot_write_one_table_twice(fixtures, tmp_path):
    step = 'into = "web.db"\ninto_table = "offers"'
    with pytest.raises(relmine.InputError, match="twice"):
        relmine.run(job_file(tmp_path, fixtures / "diapers.csv", step, step), check=True)
