"""The terminal shows the notes that could change a conclusion, and keeps the others for --verbose."""

import json

import pytest
from click.testing import CliRunner

from relmine.cli.commands import app


@pytest.fixture
def called(tmp_path):
    """Run a command on 50 orders of tea and jam, in so many of which the jam is returned."""

    def call(command, returns, *options):
        lines = [f"{n},tea,1\n{n},jam,{-1 if n < returns else 1}\n" for n in range(50)]
        path = tmp_path / "lines.csv"
        path.write_text("order_id,product,quantity\n" + "".join(lines))
        return CliRunner().invoke(app, [command, str(path), *options], catch_exceptions=False)

    return call


def test_a_routine_note_is_counted_and_kept_but_shown_only_on_request(called):
    plain = called("itemsets", 1, "--format", "json")
    [note] = json.loads(plain.stdout)["info"]["notes"]
    assert note.startswith("Left out 1 line ")
    assert plain.stderr.splitlines()[1:] == ["(--verbose shows 1 routine note.)"]
    assert called("itemsets", 1, "--verbose").stderr.splitlines()[1:] == [f"note: {note}"]


def test_a_note_on_many_lines_is_always_shown(called):
    [note] = called("itemsets", 20).stderr.splitlines()[1:]
    assert note.startswith("note: Left out 20 lines ")


def test_the_users_own_filter_is_named_only_if_it_leaves_nothing(called):
    assert "Left out" not in called("itemsets", 0, "--where", "order_id < 10").stderr
    assert "note: Left out 100 lines" in called("itemsets", 0, "--where", "order_id < 0").stderr


def test_inspect_shows_everything(called):
    assert "Left out 1 line " in called("inspect", 1).stdout
