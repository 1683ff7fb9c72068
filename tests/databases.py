"""The same Arrow tables in each kind of database."""

import uuid
from contextlib import closing

import duckdb
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import parquet

KINDS = ("duckdb", "sqlite", "postgresql", "mariadb")


class Databases:
    def __init__(self, kind, folder, server=None):
        self.kind = kind
        self._folder = folder
        self._server = server

    def holding(self, tables):
        """The source, as a user would name it. `self.admin` can then change it."""
        path = self._folder / f"{uuid.uuid4().hex[:8]}.{self.kind}"
        if self.kind == "duckdb":
            with closing(duckdb.connect(path)) as connection:
                for name, rows in tables.items():
                    connection.from_arrow(rows).create('"' + name.replace('"', '""') + '"')
            return str(path)
        self.admin = self._server.new_database() if self._server else sa.create_engine(f"sqlite:///{path}")
        with self.admin.begin() as connection:
            for name, rows in tables.items():
                table = sa.Table(
                    name, sa.MetaData(), *(sa.Column(f.name, _type(f.type)) for f in rows.schema)
                )
                table.create(connection)
                if rows.num_rows:
                    connection.execute(table.insert(), rows.to_pylist())
        return self._server.reader_url(self.admin) if self._server else str(path)

    def query(self, source, sql):
        if self.kind == "duckdb":
            with closing(duckdb.connect(source, read_only=True)) as connection:
                return connection.sql(sql).to_arrow_table().to_pylist()
        with self.admin.connect() as connection:
            found = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
            return [dict(row) for row in found.mappings()]


class SparkDatabases(Databases):
    def holding(self, tables):
        session = self._server.new_session(remote=self.kind == "spark_connect")
        for number, (name, rows) in enumerate(tables.items()):
            parquet.write_table(rows, path := self._folder / f"{number}.parquet")
            session.read.parquet(str(path)).createTempView(f"`{name}`")
        return session

    def query(self, source, sql):
        return source.sql(sql).toArrow().to_pylist()


def _type(arrow):
    if pa.types.is_timestamp(arrow):
        return sa.TIMESTAMP(timezone=True) if arrow.tz else sa.DateTime
    if pa.types.is_decimal(arrow):
        return sa.Numeric(arrow.precision, arrow.scale)
    kinds = {"integer": sa.BigInteger, "floating": sa.Double, "boolean": sa.Boolean, "date": sa.Date}
    return next(
        (type_ for name, type_ in kinds.items() if getattr(pa.types, f"is_{name}")(arrow)), sa.String(200)
    )
