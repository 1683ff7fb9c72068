"""An editor can help with the Python API, and its errors speak Python."""

import inspect
import subprocess
import sys
from typing import Literal

import pytest

import relmine
from relmine.api import COMMANDS

BASKETS = [["tea", "jam"], ["tea"]]


@pytest.mark.parametrize(
    "function",
    [
        relmine.connect,
        relmine.run,
        relmine.runs,
        relmine.diff,
        *(getattr(relmine.Dataset, name) for name in COMMANDS),
    ],
)
def test_every_parameter_is_in_the_signature_and_described(function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    assert len(parameters) > 3
    for parameter in parameters:
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert f"\n{parameter.name}\n    " in function.__doc__


def test_choices_and_results_have_types():
    signature = inspect.signature(relmine.connect(BASKETS).cluster)
    assert signature.return_annotation is relmine.Clusters
    assert signature.parameters["per"].annotation == Literal["customer", "basket"] | None
    assert isinstance(relmine.connect(BASKETS).rules(), relmine.Rules)


def test_connect_has_no_output():
    with pytest.raises(relmine.InputError, match="there is no option 'output'"):
        relmine.connect(BASKETS, output="rules.csv")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ({}, {"min_support": 5}, "`min_support` cannot be 5: give a share"),
        ({}, {"top": True}, "`top` cannot be True"),
        ({}, {"closed": True, "maximal": True}, "only one of `closed`, `maximal`"),
        ({"attributes": ["weekday"]}, {}, "Name it with time='COLUMN'"),
    ],
)
def test_an_error_names_the_keyword_and_no_flag(model, options, message):
    with pytest.raises(relmine.InputError, match=message) as refusal:
        relmine.connect(BASKETS, **model).rules(**options)
    assert "--" not in str(refusal.value)


def test_the_engine_does_not_depend_on_what_has_been_imported():
    asking = f"import relmine; print(relmine.connect({BASKETS}).rules().info.engine)"
    for before in ("", "import numba; "):
        assert subprocess.check_output([sys.executable, "-c", before + asking], text=True) == "sql\n"
