"""A Delta, Iceberg or Hudi table keeps deleted and overwritten rows in its Parquet files, so it is refused."""

from collections.abc import Sequence
from pathlib import Path

from relmine.errors import InputError
from relmine.sources.files import paths

# Each format has a pattern that marks a table's folder, and a way to read the table's current rows.
_FORMATS = {
    "a Delta": ("_delta_log", "deltalake.DeltaTable(folder).to_pyarrow_table()"),
    "an Iceberg": ("metadata/*.metadata.json*", "PyIceberg's table.scan().to_arrow()"),
    "a Hudi": (".hoodie", "Hudi's own reader"),
}


def refuse_lake_tables(sources: Sequence[Path]) -> None:
    """Raise an error if a Parquet file that is among these files, or in these folders, belongs to such a table."""
    files = [file for source in sources for file in _parquet_files(source)]
    for folder in sorted({above for file in files for above in file.resolve().parents}):
        for name, (mark, reader) in _FORMATS.items():
            if any(folder.glob(mark)):
                raise InputError(
                    f"{folder} is {name} table, whose Parquet files also hold deleted and overwritten rows.\n"
                    f"Read it through Spark, or read it with {reader} "
                    "and give those rows to relmine.connect or save them as Parquet."
                )


def _parquet_files(source: Path) -> list[Path]:
    if source.is_dir():
        return paths.parquet_parts(source)
    return [source] if paths.suffix(source) == paths.PARQUET else []
