import signal
import subprocess
import sys
import time

import pytest

ENDLESS_WRITE = """
import pathlib, signal, sys
from relmine.sources.writing import opened_or_created

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with opened_or_created(pathlib.Path(sys.argv[1])) as connection:
        print("started", flush=True)
        connection.execute("CREATE TABLE t AS SELECT sum(hash(range)) FROM range(1_000_000_000_000)")
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("attempt", range(4))
def test_ctrl_c_inside_a_statement_stops_it_and_leaves_no_file(tmp_path, attempt):
    """Which thread gets the long task is down to chance."""
    command = [sys.executable, "-c", ENDLESS_WRITE, tmp_path / "shop.duckdb"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        try:
            assert writer.stdout.readline() == "started\n"
            time.sleep(0.3)
            writer.send_signal(signal.SIGINT)
            assert writer.communicate(timeout=20)[0] == "interrupted\n"
        finally:
            writer.kill()
    assert list(tmp_path.iterdir()) == []
