import subprocess
import sys
import zipfile
from pathlib import Path
from shutil import copytree, ignore_patterns

HOME = Path(__file__).parent.parent


def test_the_wheel_holds_every_file_of_the_package_and_its_migrations(tmp_path):
    copytree(
        HOME,
        tmp_path / "clone",
        ignore=ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "*.duckdb"),
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, tmp_path / "clone"],
        check=True,
        capture_output=True,
    )
    [wheel] = tmp_path.glob("*.whl")
    files = (path.relative_to(tmp_path / "clone") for path in (tmp_path / "clone/relmine").rglob("*.*"))
    assert set(map(str, files)) <= set(zipfile.ZipFile(wheel).namelist())
