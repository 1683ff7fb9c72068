"""A command that can take long says what it is doing, and how far it is."""

import pytest

import relmine
from relmine.output.console import Console


@pytest.mark.parametrize(
    ("command", "options", "stage"),
    [
        ("next", {}, "Test what follows each product"),
        ("product", {"about": "pasta"}, "Test what follows each product"),
        ("report", {}, "Write each product's page"),
    ],
)
def test_a_long_stage_is_named_and_advances(small_shop, monkeypatch, command, options, stage):
    told = []
    monkeypatch.setattr(Console, "stage", lambda _, name: told.append(name))
    monkeypatch.setattr(Console, "advance", lambda _, share: told.append(share))
    getattr(relmine.connect(small_shop), command)(**options)
    first, second = told[told.index(stage) + 1 :][:2]
    assert 0 == first < second < 1
