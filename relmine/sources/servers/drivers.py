"""These are the facts about each kind of server that its URL does not tell."""

from typing import NamedTuple


class Driver(NamedTuple):
    title: str
    sqlglot_dialect: str = ""
    package: str | None = None
    """Installing this gives the SQLAlchemy dialect and its driver."""
    default: str | None = None
    """A URL that names no driver gets this one."""


_MYSQL = Driver("MySQL", "mysql", "relmine[mysql]", "pymysql")
_CLICKHOUSE = Driver("ClickHouse", "clickhouse", "relmine[clickhouse]")
_DRIVERS = {
    "awsathena": Driver("Athena", "athena", "PyAthena[SQLAlchemy]"),
    "bigquery": Driver("BigQuery", "bigquery", "sqlalchemy-bigquery"),
    "clickhouse": _CLICKHOUSE._replace(package="clickhouse-sqlalchemy"),
    "clickhousedb": _CLICKHOUSE,
    "databricks": Driver("Databricks", "databricks", "databricks-sqlalchemy"),
    "mariadb": _MYSQL,
    "mssql": Driver("SQL Server", "tsql", "pyodbc"),
    "mysql": _MYSQL,
    "oracle": Driver("Oracle", "oracle", "oracledb", "oracledb"),
    "postgresql": Driver("PostgreSQL", "postgres", "relmine[postgres]", "psycopg"),
    "redshift": Driver("Redshift", "redshift", "sqlalchemy-redshift"),
    "snowflake": Driver("Snowflake", "snowflake", "snowflake-sqlalchemy"),
    "trino": Driver("Trino", "trino", "relmine[trino]"),
}

APPLICATION_KEYWORDS = {
    "psycopg": "fallback_application_name",
    "psycopg2": "fallback_application_name",
    "pymysql": "program_name",
    "pymssql": "appname",
    "oracledb": "program",
    "clickhousedb": "client_name",
    "snowflake": "application",
    "trino": "source",
}
"""Each driver, or else each dialect, takes the name of the connecting program under this keyword."""


def driver_for(backend: str) -> Driver:
    return _DRIVERS.get(backend) or Driver(backend)
