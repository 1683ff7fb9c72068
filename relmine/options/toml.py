"""Model files and job files hold options in TOML, under their Python names."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from relmine.caller import in_toml
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.source import ConnectOptions, ModelOptions
from relmine.options.types import user_path

tomli_w = deferred("tomli_w")

# What a saved option means depends on another, so it is dropped when that one is overruled.
_DEPENDS_ON = {"label": "item", "table": "query", "query": "table"}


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
    """Make an error in this block name its place in a file, and call each option by its key."""
    try:
        with in_toml():
            yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def with_saved_model(options: ConnectOptions) -> ConnectOptions:
    """Return the options of the model file, overruled by those that are given beside it."""
    if options.model is None:
        return options
    path = user_path(options.model)
    values = read_toml(path)
    with reading(str(path)):
        saved = ModelOptions.of(values["model"] if isinstance(values.get("model"), dict) else values)
    return overruled(replace(saved, with_files=[path.parent / name for name in saved.with_files]), options)


def overruled(saved: ModelOptions, options: ConnectOptions) -> ConnectOptions:
    """Combine two sets of model options, of which the second wins."""
    given = options.given()
    kept = {name: value for name, value in saved.given().items() if _DEPENDS_ON.get(name) not in given}
    dropped = set(map(_bare, saved.attributes)) - set(map(_bare, options.attributes or saved.attributes))
    bins = {_bare(text.rpartition("=")[0]): text for text in (*saved.bins, *options.bins)}
    wanted_bins = [text for name, text in bins.items() if name not in dropped or text in options.bins]
    return ConnectOptions.of(kept | given | {"bins": wanted_bins, "model": None})


def model_toml(model: dict[str, Any], path: Path, offered: list[str]) -> bytes:
    """Return the text of a model file at `path`, with a comment that lists the attributes on offer."""
    if "with_files" in model:
        model = model | {"with_files": [os.path.relpath(name, path.parent) for name in model["with_files"]]}
    text = tomli_w.dumps(model)
    if offered and "attributes" not in model:
        text += "".join(f"# {line}\n" for line in tomli_w.dumps({"attributes": offered}).splitlines())
    return text.encode()


def _bare(column: str) -> str:
    return column.rpartition(".")[2].strip().casefold()
