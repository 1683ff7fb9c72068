"""Real servers on loopback. PostgreSQL and MariaDB have an account that can only read."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pytest
import sqlalchemy as sa

PASSWORD = "s3cr@t/pass"


def missing(what):
    """CI installs everything, so there a missing part is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, admin, grants=None):
        self._admin = admin
        self._grants = grants

    def new_database(self):
        """An administrator's engine on an empty database."""
        name = _new_name()
        execute(self._admin, f"CREATE DATABASE {name}")
        return _engine(self._admin.url.set(database=name))

    def reader_url(self, engine):
        if self._grants is None:
            return engine.url.render_as_string()
        execute(engine, self._grants.format(engine.url.database))
        url = engine.url.set(drivername=engine.url.get_backend_name(), username="reader", password=PASSWORD)
        return url.render_as_string(hide_password=False)


def execute(engine, *statements):
    with engine.begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement, execution_options={"no_parameters": True})


@contextmanager
def postgresql():
    programs = Path(_program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin")))).parent
    port = free_port()

    def commands(folder):
        (folder / "hba").write_text("host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 md5\n")
        settings = ["-c", "fsync=off", "-c", f"hba_file={folder}/hba", "-c", "timezone=Asia/Tokyo"]
        settings += ["-c", "shared_preload_libraries=pg_stat_statements"]
        return (
            [
                programs / "initdb",
                "-D",
                folder / "data",
                "-U",
                "admin",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync",
            ],
            [
                programs / "postgres",
                "-D",
                folder / "data",
                "-h",
                "127.0.0.1",
                "-p",
                port,
                "-k",
                folder,
                *settings,
            ],
        )

    with _running(commands, "postgres", f"postgresql+psycopg://admin@127.0.0.1:{port}/postgres") as admin:
        execute(admin, f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'")
        yield Server(admin, "GRANT pg_read_all_data TO reader; REVOKE TEMPORARY ON DATABASE {} FROM PUBLIC")


@contextmanager
def mariadb():
    server, installer = _program("mariadbd", "/usr/sbin"), _program("mariadb-install-db")
    port = free_port()

    def commands(folder):
        common = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--innodb-log-file-size=16M",
            f"--tmpdir={folder}",
        ]
        settings = ["--character-set-server=utf8mb4", "--default-time-zone=+09:00", "--skip-name-resolve"]
        return (
            [installer, *common, "--auth-root-authentication-method=normal", "--skip-test-db"],
            [
                server,
                *common,
                *settings,
                "--bind-address=127.0.0.1",
                f"--port={port}",
                f"--socket={folder}/socket",
            ],
        )

    with _running(commands, "mysql", f"mysql+pymysql://root@127.0.0.1:{port}") as admin:
        execute(admin, f"CREATE USER reader IDENTIFIED BY '{PASSWORD}'")
        yield Server(admin, "GRANT SELECT ON {}.* TO reader")


class Trino(Server):
    """Each database is a schema of the memory catalog."""

    def new_database(self):
        name = _new_name()
        execute(self._admin, f"CREATE SCHEMA {name}")
        return _engine(self._admin.url.set(database=f"memory/{name}"))


@contextmanager
def trino():
    """conda-forge's `trino-server`, which brings the Java that it needs."""
    prefix = Path(_program("trino-server", Path(__file__).parent.parent / ".trino/bin")).parent.parent
    home = prefix / "opt/trino-server"
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Loading the other 45 plugins would take most of the time to start.
        (folder / "plugin").mkdir()
        (folder / "plugin/memory").symlink_to(home / "plugin/memory")
        (folder / "etc/catalog").mkdir(parents=True)
        (folder / "etc/catalog/memory.properties").write_text(
            "connector.name=memory\nmemory.max-data-per-node=512MB\n"
        )
        settings = {
            "node.environment": "test",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{port}",
            "query.max-length": 100_000_000,
            "task.concurrency": 2,
            "web-ui.enabled": "false",
        }
        (folder / "config").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        java = [prefix / "bin/java", "-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        properties = ["-Dconfig=config", "-Duser.timezone=Asia/Tokyo", "-Djdk.attach.allowAttachSelf=true"]
        command = [*java, *properties, "-cp", home / "lib/*", "io.trino.server.TrinoServer"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=folder, **quiet) as process:
            try:
                admin = _engine(f"trino://reader@127.0.0.1:{port}/memory")
                # It can write a table some seconds before its catalog has a node that can read one.
                _when_ready(admin, process, 'CREATE TABLE IF NOT EXISTS "default".trial AS SELECT 1 AS one')
                _when_ready(admin, process, 'SELECT one FROM "default".trial')
                execute(admin, 'DROP TABLE "default".trial')
                yield Trino(admin)
            finally:
                process.kill()


@contextmanager
def clickhouse():
    """ClickHouse runs inside this process, and keeps its tables while one connection is open."""
    admin = _engine("clickhousedb:///default?interface=chdb")
    with admin.connect():
        yield Server(admin)


class Spark(NamedTuple):
    session: object
    url: str

    def new_session(self, remote):
        from pyspark.sql.connect.session import SparkSession

        return SparkSession(self.url) if remote else self.session.newSession()


@contextmanager
def spark(master, folder, **more):
    """A classic session that also serves Spark Connect."""
    _program("java")
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    port = free_port()
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.warehouse.dir": str(folder),
    }
    session = SparkSession.builder.master(master).config(map=settings | more).getOrCreate()
    try:
        yield Spark(session, f"sc://127.0.0.1:{port}")
    finally:
        session.stop()


def _program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    return shutil.which(name, path=path) or missing(name)


def _new_name():
    return f"shop_{uuid.uuid4().hex[:8]}"


def _engine(url):
    return sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")


@contextmanager
def _running(commands, account, url):
    # Neither server runs as root.
    user = account if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        install, serve = ([str(word) for word in command] for command in commands(Path(folder)))
        if user:
            shutil.chown(folder, user)
        subprocess.run(install, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with subprocess.Popen(serve, user=user, cwd=folder, stderr=subprocess.DEVNULL) as process:
            try:
                yield _when_ready(_engine(url), process)
            finally:
                process.send_signal(3)
                process.wait(60)


def _when_ready(engine, process, trial="SELECT 1"):
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(sa.exc.DBAPIError), engine.connect() as connection:
            connection.exec_driver_sql(trial).all()
            return engine
        time.sleep(0.1)
    raise RuntimeError(f"{process.args[0]} did not start")
