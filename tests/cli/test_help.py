"""The help answers a newcomer's questions, and Tab completes what it describes."""

import os
import shlex
import subprocess
import sys

import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from relmine.api import COMMANDS
from relmine.cli.commands import app
from relmine.cli.help import examples_of
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
from tests.support import run


def shown(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_every_command_is_listed_once_with_its_whole_summary():
    assert sorted(app.list_commands(None)) == sorted(app.commands)
    text = " ".join(shown("--help").split())
    assert "What can I drop? substitutes Estimate where" in text
    for name, command in app.commands.items():
        assert f"{name} {command.help.partition('.')[0]}." in text


@pytest.mark.parametrize("name", app.commands)
def test_a_commands_examples_are_in_its_help_and_parse(name):
    assert examples_of(name)
    for line in examples_of(name):
        assert f"\n  {line}\n" in shown(name, "--help")
        given = app.commands[name].make_context(name, shlex.split(line)[2:]).params
        if name in COMMANDS:
            own = COMMANDS[name].options
            own.of({key: value for key, value in given.items() if value and key in own.spellings()})


@pytest.mark.slow
def test_the_examples_on_the_demo_shop_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build_demo(tmp_path / "shop.duckdb", DemoOptions(orders=6000), Observer())
    for line in (line for name in COMMANDS for line in examples_of(name)):
        done = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
        assert (done.exit_code, "matches no item" in done.output) == (0, False), line


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("di", ["discover", "diff"]),
        ("rules shop.duckdb --min-co", ["--min-confidence", "--min-correlation", "--min-count"]),
        ("rules shop.duckdb --engine ", ["auto", "sql", "bitmap"]),
        ("rules shop.duckdb --format p", ["parquet"]),
        ("audience shop.duckdb --who l", ["lapsed"]),
        ("completion z", ["zsh"]),
        ("rules shop.duckdb --min-count ", []),
        ("rules sh", ["<file>"]),
        ("rules shop.duckdb -o ", ["<file>"]),
        ("tree shop.duckdb --test ", ["<file>"]),
        ("run jo", ["<file>"]),
    ],
)
def test_tab_offers_commands_options_choices_and_paths(typed, offered):
    *before, last = typed.split(" ")
    found = ShellComplete(app, {}, "relmine", "_RELMINE_COMPLETE").get_completions(before, last)
    assert ["<file>" if each.type == "file" else each.value for each in found] == offered


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shells_script_gets_its_answers_without_a_heavy_import(shell):
    assert f"_RELMINE_COMPLETE={shell}_complete" in shown("completion", shell)
    asked = {"COMP_WORDS": "relmine disc", "COMP_CWORD": "disc" if shell == "fish" else "1"}
    done = run(
        env=os.environ | asked | {"_RELMINE_COMPLETE": f"{shell}_complete", "PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "discover" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"click", "duckdb", "numpy", "pydantic", "sqlalchemy"} == {"click"}


def test_the_line_in_the_help_switches_completion_on_in_bash(tmp_path):
    program = tmp_path / "relmine"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m relmine "$@"\n')
    program.chmod(0o755)
    line = 'eval "$(relmine completion bash)"'
    assert line in shown("completion", "--help")
    script = (
        f'{line}; COMP_WORDS=(relmine subs); COMP_CWORD=1; _relmine_completion relmine; echo "$COMPREPLY"'
    )
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout == "substitutes\n", done.stderr
