"""The same Arrow tables in each kind of database."""

import json
import uuid
from contextlib import closing

import duckdb
import pyarrow as pa
import pytest
import sqlalchemy as sa
from pyarrow import parquet

from tests.servers import execute

KINDS = ("duckdb", "sqlite", "postgresql", "mariadb")
WAREHOUSES = ("trino", "clickhouse")


class Databases:
    _table_suffix = ""

    def __init__(self, kind, folder, server=None):
        self.kind = kind
        self._folder = folder
        self._server = server

    def holding(self, tables):
        """The source, as a user would name it. `self.admin` can then change it."""
        path = self._new_file(self.kind)
        if self.kind == "duckdb":
            with closing(duckdb.connect(path)) as connection:
                for name, rows in tables.items():
                    connection.from_arrow(rows).create('"' + name.replace('"', '""') + '"')
            return str(path)
        self.admin = self._server.new_database() if self._server else sa.create_engine(f"sqlite:///{path}")
        with self.admin.begin() as connection:
            for name, rows in tables.items():
                self._create(connection, name, rows)
        return self._server.reader_url(self.admin) if self._server else str(path)

    def declaring(self, **tables):
        """Like `holding`, for tables in the database's own words: `({column: type}, rows of SQL literals)`."""
        source = self.holding({})
        statements = [sql for name, table in tables.items() for sql in self._declare(name, *table)]
        if self.kind == "duckdb":
            with closing(duckdb.connect(source)) as connection:
                connection.execute(";".join(statements))
        else:
            self._execute(source, statements)
        return source

    def _declare(self, name, types, rows):
        columns = ", ".join(f"{column} {type_}" for column, type_ in types.items())
        values = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
        return [f"CREATE TABLE {name} ({columns}){self._table_suffix}", f"INSERT INTO {name} VALUES {values}"]

    def _execute(self, source, statements):
        execute(self.admin, *statements)

    def _new_file(self, suffix):
        return self._folder / f"{uuid.uuid4().hex[:8]}.{suffix}"

    def _create(self, connection, name, rows):
        table = sa.Table(name, sa.MetaData(), *(sa.Column(f.name, _type(f.type)) for f in rows.schema))
        table.create(connection)
        if rows.num_rows:
            connection.execute(table.insert(), rows.to_pylist())

    def query(self, source, sql):
        if self.kind == "duckdb":
            with closing(duckdb.connect(source, read_only=True)) as connection:
                return connection.sql(sql).to_arrow_table().to_pylist()
        with self.admin.connect() as connection:
            found = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
            return [dict(row) for row in found.mappings()]


class TrinoDatabases(Databases):
    def _declare(self, name, types, rows):
        return [f"CREATE TABLE {name} AS {_selected(types, rows)}"]

    def _create(self, connection, name, rows):
        """Trino plans a long list of values slowly, so each column travels as one JSON text."""
        arrays, values = [], []
        for number, field in enumerate(rows.schema):
            texts = [None if value is None else str(value) for value in rows[number].to_pylist()]
            array = json.dumps(texts).replace("'", "''")
            arrays.append(f"CAST(JSON '{array}' AS array(varchar))")
            values.append(f'CAST(c{number} AS {_trino_type(field.type)}) AS "{field.name}"')
        aliases = ", ".join(f"c{number}" for number in range(len(arrays)))
        unnested = f"UNNEST({', '.join(arrays)}) AS t ({aliases})"
        connection.exec_driver_sql(
            f'CREATE TABLE "{name}" AS SELECT {", ".join(values)} FROM {unnested}'
        ).all()


class ClickHouseDatabases(Databases):
    _table_suffix = " ENGINE = Memory"

    def _create(self, connection, name, rows):
        parquet.write_table(rows, path := self._new_file("parquet"))
        connection.exec_driver_sql(
            f"CREATE TABLE `{name}` ENGINE = MergeTree ORDER BY () AS SELECT * FROM file('{path}')",
            execution_options={"no_parameters": True},
        )


class SparkDatabases(Databases):
    def holding(self, tables):
        session = self._server.new_session(remote=self.kind == "spark_connect")
        for number, (name, rows) in enumerate(tables.items()):
            parquet.write_table(rows, path := self._folder / f"{number}.parquet")
            session.read.parquet(str(path)).createTempView(f"`{name}`")
        return session

    def _declare(self, name, types, rows):
        return [f"CREATE TEMPORARY VIEW {name} AS {_selected(types, rows)}"]

    def _execute(self, source, statements):
        for statement in statements:
            source.sql(statement)

    def query(self, source, sql):
        return source.sql(sql).toArrow().to_pylist()


def databases_of(kind, request, folder):
    """Start the server of this kind, if it has one and it is not yet running."""
    if kind in ("duckdb", "sqlite"):
        return Databases(kind, folder)
    server = kind.removesuffix("_connect")
    special = {"spark": SparkDatabases, "trino": TrinoDatabases, "clickhouse": ClickHouseDatabases}
    return special.get(server, Databases)(kind, folder, request.getfixturevalue(server))


def marked(*kinds):
    """The kinds as parameters of a test. Those that start Java run with `test-slow` or `test-spark`."""
    return [pytest.param(kind, marks=marks_of(kind)) for kind in kinds]


def marks_of(kind):
    names = {"trino": ["slow", "trino"], "spark": ["spark"], "spark_connect": ["spark"]}
    return [getattr(pytest.mark, name) for name in names.get(kind, [])]


def _selected(types, rows):
    """A query that gives these rows of literals with these types."""
    casts = (
        [f"CAST({value} AS {types[column]}) AS {column}" for column, value in zip(types, row, strict=True)]
        for row in rows
    )
    return " UNION ALL ".join(f"SELECT {', '.join(row)}" for row in casts)


def _trino_type(arrow):
    if pa.types.is_timestamp(arrow):
        return "timestamp(6) with time zone" if arrow.tz else "timestamp(6)"
    return sa.types.to_instance(_type(arrow)).compile()


def _type(arrow):
    if pa.types.is_timestamp(arrow):
        return sa.TIMESTAMP(timezone=True) if arrow.tz else sa.DateTime
    if pa.types.is_decimal(arrow):
        return sa.DECIMAL(arrow.precision, arrow.scale)
    kinds = {"integer": sa.BigInteger, "floating": sa.Double, "boolean": sa.Boolean, "date": sa.Date}
    return next(
        (type_ for name, type_ in kinds.items() if getattr(pa.types, f"is_{name}")(arrow)), sa.String(200)
    )
