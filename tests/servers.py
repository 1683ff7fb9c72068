"""Real PostgreSQL, MariaDB and Spark servers on loopback. The databases have an account that can only read."""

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
    def __init__(self, admin, grants):
        self._admin = admin
        self._grants = grants

    def new_database(self):
        """An administrator's engine on an empty database."""
        name = f"shop_{uuid.uuid4().hex[:8]}"
        execute(self._admin, f"CREATE DATABASE {name}")
        return _engine(self._admin.url.set(database=name))

    def reader_url(self, engine):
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


def _when_ready(engine, process):
    while process.poll() is None:
        with suppress(sa.exc.OperationalError), engine.connect():
            return engine
        time.sleep(0.1)
    raise RuntimeError(f"{process.args[0]} did not start")
