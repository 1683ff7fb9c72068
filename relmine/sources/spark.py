"""Spark is read in a classic session or through Spark Connect. SQLGlot translates DuckDB's SQL for it."""

import re
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints, table_of
from relmine.caller import settings
from relmine.deferred import deferred
from relmine.errors import ExecutorError, InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Column, Kind, Table
from relmine.sources.database import Database, Query, first_line, table_like
from relmine.sources.duckdb_database import copy_of
from relmine.sources.duckdb_dialect import DuckDBDialect
from relmine.sources.functions import Expression
from relmine.sources.passwords import masked
from relmine.sources.translation import Translator

pyspark = deferred("pyspark")
connect_retries = deferred("pyspark.sql.connect.client.retries")
connect_session = deferred("pyspark.sql.connect.session")

T = TypeVar("T")

_KINDS = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), Kind.INTEGER),
    **dict.fromkeys(("string", "varchar", "char"), Kind.TEXT),
    **{"float": Kind.FLOAT, "double": Kind.FLOAT, "decimal": Kind.DECIMAL, "boolean": Kind.BOOLEAN},
    **{"date": Kind.DATE, "timestamp_ntz": Kind.TIMESTAMP, "timestamp": Kind.ZONED, "array": Kind.LIST},
}
_BROADCAST_ROWS = 500_000
_UNSTEADY = re.compile(
    r"\b(randn?|random|randstr|uniform|uuid|shuffle|monotonically_increasing_id|current_timestamp|now)\("
    r"|\b(Sample|GlobalLimit|JDBCRelation)\b"
)


class _Dialect(DuckDBDialect):
    name = "spark"


class SparkDatabase(Database):
    dialect = _Dialect(paramstyle="named")
    sqlglot_dialect = "spark"
    is_distributed = True

    def __init__(self, source: Any, namespace: str | None, observer: Observer) -> None:
        """`source` is a session or a URL. The tables are those of its current database and of `namespace`."""
        super().__init__(observer)
        self._tag = f"relmine_{uuid.uuid4().hex[:8]}"
        self._namespace = namespace
        self._translator = Translator(self.sqlglot_dialect)
        # Nothing here hands it a pandas frame.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        self.session = self._connect(source) if isinstance(source, str) else source

    def compile(self, query: Query | Expression) -> str:
        return self._translator.translated(super().compile(query))

    def verbatim(self, sql: str) -> str:
        return self._translator.marker_for(sql)

    def quoted(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def frame(self, query: Query, purpose: str) -> Any:
        sql = self._statement(query, purpose)
        return self.run(lambda: self.session.sql(sql))

    def run(self, work: Callable[[], T]) -> T:
        """Do the work so that Ctrl-C cancels its jobs and its errors are explained."""
        return self._cancellable(work)

    def kept(self, frame: Any) -> Any:
        """Cache the frame until the database closes. What a lost executor held is worked out again."""
        self.tidy_up(frame.unpersist)
        return frame.persist()

    def tidy_up(self, work: Callable[[], object]) -> None:
        def quietly() -> None:
            # The session may be gone, and the error that matters has been raised.
            with suppress(Exception):
                work()

        self.on_close(quietly)

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        frame = self.run(lambda: self.session.createDataFrame(table_of(columns)))
        return sa.table(self._view(frame, name), *(sa.column(key, sa.Integer) for key in columns))

    def local(self, table: Table) -> tuple[Database, Table]:
        return copy_of(self, table)

    def _materialize(self, query: Query, name: str, purpose: str, index: Sequence[str]) -> sa.FromClause:
        """Spark's planner chokes on caches that rest on caches. A checkpoint has no past, so it is kept twice."""
        frame = self.frame(query, purpose)
        rows = self.run(lambda: frame.localCheckpoint(False, pyspark.StorageLevel.MEMORY_AND_DISK_2))
        is_small = self.run(rows.count) <= _BROADCAST_ROWS
        return table_like(self._view(rows.hint("broadcast") if is_small else rows, name), query)

    def _may_change(self, table: Table) -> bool:
        """A copy of every table would be too large, so only those are copied whose plan shows a cause."""
        if table not in self.tables:
            return False
        explain = f"EXPLAIN EXTENDED {self.compile(sa.select(table.sql))}"
        [(plan,)] = self.run(lambda: self.session.sql(explain).collect())
        return bool(_UNSTEADY.search(plan))

    def _view(self, frame: Any, name: str) -> str:
        name = self.free_name(f"{name}_{self._tag}")
        self.run(lambda: frame.createTempView(name))
        self.tidy_up(partial(self.session.catalog.dropTempView, name))
        return name

    def _connect(self, url: str) -> Any:
        try:
            connect = connect_session.SparkSession
        except ImportError:
            raise InputError("Spark's client is not installed. Install the extra relmine[spark].") from None
        session = super()._cancellable(lambda: connect(url))
        self.tidy_up(session.client.close)
        # By default the client knocks at a closed port for ten minutes, and then warns as well as raising.
        session.client.set_retry_policies([connect_retries.DefaultPolicy(max_retries=2)])
        warnings.filterwarnings("ignore", r"\[RETRIES_EXCEEDED\]")
        super()._cancellable(lambda: session.version)
        session.client.set_retry_policies([connect_retries.DefaultPolicy(max_retries=4)])
        self.tidy_up(session.stop)
        return session

    def _cancellable(self, work: Callable[[], T]) -> T:
        def tagged() -> T:
            self.session.addTag(self._tag)
            # Spark Connect ties a checkpoint to its thread's active session, and has no public way to set that.
            if hasattr(self.session, "_active_session"):
                self.session._active_session.session = self.session
            return work()

        return super()._cancellable(tagged)

    def _read_catalog(self) -> list[Table]:
        [(home,)] = self.session.sql("SELECT current_database()").collect()
        names: list[tuple[str | None, str]] = [
            (None, row.tableName) for row in self.session.sql("SHOW TABLES").collect()
        ]
        if self._namespace not in (None, home):
            listed = self.session.sql(f"SHOW TABLES IN {self._dotted(str(self._namespace))}").collect()
            names += [(self._namespace, row.tableName) for row in listed if not row.isTemporary]
        tables = []
        for schema, name in (each for each in dict.fromkeys(names) if "_relmine_" not in each[1]):
            # A view can outlive its tables, and the account may not read every table.
            with suppress(Exception):
                fields = self.session.table(
                    f"{self._dotted(schema)}." * bool(schema) + self.quoted(name)
                ).dtypes
                self.collates |= any(" collate " in kind for _, kind in fields)
                columns = (
                    Column(
                        own, _KINDS.get(re.split("[(< ]", kind)[0], Kind.OTHER), is_binary=kind == "binary"
                    )
                    for own, kind in fields
                )
                tables.append(Table(name, tuple(columns), schema))
        return tables

    def _dotted(self, namespace: str | None) -> str:
        return ".".join(map(self.quoted, (namespace or "").split(".")))

    def _table(self, sql: str) -> pa.Table:
        return self.session.sql(sql).toArrow()

    def _batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        yield from self._table(sql).to_batches()

    def _interrupt(self) -> None:
        self.session.interruptTag(self._tag)

    def _explain(self, error: Exception) -> RelmineError | None:
        if not type(error).__module__.startswith(("pyspark", "py4j", "grpc")):
            return None
        kinds = {kind.__name__ for kind in type(error).__mro__}
        text = masked(str(error))
        if missing := re.search(r"No module named '(\w+)|(relmine \S+ is needed)", text):
            return ExecutorError(
                f"the executors lack {missing[1] or 'this version of relmine'}. "
                f"Install relmine there, or use {settings(engine='sql')}."
            )
        if "StatusCode.UNAVAILABLE" in text or "failed to connect to all addresses" in text:
            return RelmineError(
                "cannot reach Spark Connect. Check the host and port, and that the server is up."
            )
        if "PythonException" in kinds and (
            raised := re.findall(r"(?m)^[\w.]+(?:Error|Exception|Invalid)\b.*", text)
        ):
            return RelmineError(f"an executor failed: {raised[-1][:400]}")
        cause = re.search(r"\[[A-Z_.]{6,}\].*", text)
        line = cause[0].partition("; line")[0][:400] if cause else masked(first_line(error))
        if kinds.isdisjoint({"AnalysisException", "ParseException", "PySparkValueError"}):
            return RelmineError(f"Spark failed: {line}")
        return InputError(f"Spark says: {line}")
