"""Options in TOML files, under their Python names."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from relmine.errors import InputError
from relmine.options.declare import OptionError
from relmine.options.source import ConnectOptions, ModelOptions

# What a saved option means depends on these, so it is dropped when one of them is overruled.
_DEPENDS_ON = {"label": ["item"], "table": ["query"], "query": ["table"]}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not saved as UTF-8, which TOML needs.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


@contextmanager
def reading(place: str) -> Iterator[None]:
    """An error within names the place, and calls an option by its key."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error.in_a_file if isinstance(error, OptionError) else error}") from None


def with_saved_model(options: ConnectOptions) -> ConnectOptions:
    """The options of the `--model` file, overruled by those that are given beside it."""
    if options.model is None:
        return options
    path = Path(options.model).expanduser()
    values = read_toml(path)
    with reading(str(path)):
        saved = ModelOptions.of(values["model"] if isinstance(values.get("model"), dict) else values)
    return overruled(replace(saved, with_files=[path.parent / name for name in saved.with_files]), options)


def overruled(saved: ModelOptions, options: ConnectOptions) -> ConnectOptions:
    given = options.given()
    kept = {
        name: value
        for name, value in saved.given().items()
        if given.keys().isdisjoint(_DEPENDS_ON.get(name, []))
    }
    unused = {_bare(text) for text in saved.attributes} - {
        _bare(text) for text in options.attributes or saved.attributes
    }
    bins = {_bare(text.rpartition("=")[0]): text for text in (*saved.bins, *options.bins)}
    own = [text for name, text in bins.items() if name not in unused or text in options.bins]
    return ConnectOptions.of(kept | given | {"bins": own, "model": None})


def _bare(column: str) -> str:
    return column.rpartition(".")[2].strip().casefold()


def model_toml(model: dict[str, Any], path: Path, offered: list[str]) -> bytes:
    """`path` is where it will be kept; `offered` are attributes that the user may want to add."""
    import tomli_w

    if "with_files" in model:
        model = model | {"with_files": [os.path.relpath(name, path.parent) for name in model["with_files"]]}
    hint = (
        tomli_w.dumps({"attributes": offered}).splitlines() if offered and "attributes" not in model else []
    )
    return (tomli_w.dumps(model) + "".join(f"# {line}\n" for line in hint)).encode()
