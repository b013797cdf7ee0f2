"""What differs on Windows and macOS, as far as any system can test it."""

import errno
import os
import runpy
import shlex
import sqlite3
import sys
import threading
import tomllib
from contextlib import closing
from pathlib import Path, PureWindowsPath
from subprocess import CompletedProcess
from urllib.parse import unquote, urlsplit

import pytest
import typer
from helpers import ROOT
from packaging.requirements import Requirement

from craps_sql import Entrant
from craps_sql.analysis.command_line import windows_word
from craps_sql.cancelling import cancellable
from craps_sql.cli import output
from craps_sql.errors import Cancelled
from craps_sql.files.dice.workbook import sheets
from craps_sql.files.entrants import parse_entrant
from craps_sql.store.dialects.sqlite_file import uri

WINDOWS_PATHS = [r"C:\x.toml", "C:/x.toml", r"\\server\share\x.toml", r"\\?\C:\my bets\x"]


@pytest.mark.parametrize("strategy", [*WINDOWS_PATHS, "C:x.TOML", "/x.toml", "a:b.toml", "c"])
def test_a_players_strategy_may_have_a_colon(strategy):
    assert parse_entrant(f"Ann:300:{strategy}") == Entrant("Ann", "300", strategy, 10)
    assert parse_entrant(f"Ann:300:{strategy}:5") == Entrant("Ann", "300", strategy, "5")


def test_a_mistyped_unit_is_not_taken_for_a_path(command):
    assert "the unit must be dollars" in command("run", "--player", "Ann:300:pass:ten").refusal()


@pytest.mark.parametrize("path", WINDOWS_PATHS)
def test_sqlite_is_given_a_path_and_no_host(path):
    parts = urlsplit(uri(PureWindowsPath(path)))
    assert (parts.netloc, parts.query) == ("", "")
    assert unquote(parts.path) == path.replace("/", "\\")


def test_a_database_is_made_under_the_name_given():
    with closing(sqlite3.connect(uri(Path.cwd() / "é #1 %20.db"), uri=True)) as raw:
        raw.execute("CREATE TABLE t (x)")
    assert [path.name for path in Path().iterdir()] == ["é #1 %20.db"]


@pytest.mark.skipif(os.name == "nt", reason="Windows says only that it is not there")
@pytest.mark.parametrize("verb", ["list", "run"])
def test_a_database_that_cannot_be_looked_for_is_not_called_missing(command, verb):
    assert "name too long" in command(verb, "--db", "x" * 300).refusal()


@pytest.mark.parametrize(
    ("system", "error", "raised"),
    [
        ("win32", OSError(errno.EINVAL, ""), typer.Exit),
        ("win32", OSError(errno.EINVAL, "", "a?.csv"), OSError),
        ("win32", OSError(errno.ENOSPC, ""), OSError),
        ("linux", OSError(errno.EINVAL, ""), OSError),
        ("linux", OSError(errno.EPIPE, ""), typer.Exit),
    ],
)
def test_only_a_closed_pipe_ends_a_command_quietly(monkeypatch, system, error, raised):
    def fail():
        raise error

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(output, "silence", lambda: None)
        patch.setattr(sys.stdout, "flush", fail)
        patch.setattr(sys, "platform", system)
        output.say([])


def test_a_windows_command_quotes_what_its_shells_would_act_on():
    words = ["--vary", "unit=5,10", "pass@field", "R&D.toml", "O'Neil.toml", r"C:\my bets\x.toml"]
    line = " ".join(map(windows_word, words))
    assert line == r'''--vary "unit=5,10" pass@field "R&D.toml" "O'Neil.toml" "C:\my bets\x.toml"'''
    assert shlex.split(line) == words  # as the lab reads it back


@pytest.mark.parametrize(
    ("system", "machine", "python", "newest"),
    [
        ("darwin", "x86_64", "3.11", "0.62.1"),
        ("darwin", "x86_64", "3.13", "0.62.1"),
        ("darwin", "x86_64", "3.14", "0.63.0b1"),
        ("darwin", "arm64", "3.14", "0.63.1"),
        ("linux", "x86_64", "3.11", "0.63.1"),
    ],
)
def test_an_intel_mac_gets_a_numba_that_is_ready_built(system, machine, python, newest):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    where = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    allowed = ["0.62.1", "0.63.0b1", "0.63.1"]
    for need in map(Requirement, project["dependencies"]):
        if need.name == "numba" and (not need.marker or need.marker.evaluate(where)):
            allowed = list(need.specifier.filter(allowed, prereleases=True))
    assert allowed[-1] == newest


def test_each_script_has_the_line_endings_of_its_shell():
    for name in "craps-sql", "setup", "test":
        assert b"\r" not in (ROOT / "scripts" / name).read_bytes()
        batch = (ROOT / "scripts" / f"{name}.cmd").read_bytes()
        assert batch.count(b"\r\n") == batch.count(b"\n") > 0


def test_an_install_lasts_until_the_needs_or_the_folder_change(monkeypatch):
    def installer(folder):
        return runpy.run_path(f"{folder}/scripts/installer.py")

    for folder in "scripts", ".venv":
        Path("a b", folder).mkdir(parents=True)
    Path("a b/scripts/installer.py").write_bytes((ROOT / "scripts/installer.py").read_bytes())
    Path("a b/pyproject.toml").write_text("one")
    install, is_installed = (installer("a b")[name] for name in ("install", "is_installed"))

    monkeypatch.setattr("subprocess.call", lambda command, **_: int("install" in command))
    with pytest.raises(SystemExit, match="pip could not"):
        install("test")
    assert not is_installed("")

    monkeypatch.setattr("subprocess.call", lambda command, **_: 0)
    install("test")
    assert [is_installed(extras) for extras in ("", "test", "dask")] == [True, True, False]
    Path("a b/pyproject.toml").write_text("two")
    assert not is_installed("")
    install("")
    Path("a b").rename("moved")
    assert not installer("moved")["is_installed"]("")


def test_ctrl_c_while_a_workbook_opens_is_not_blamed_on_its_size(monkeypatch):
    event = threading.Event()
    monkeypatch.setattr("subprocess.run", lambda *_, **__: event.set() or CompletedProcess([], -2))
    with cancellable(event), pytest.raises(Cancelled):
        sheets(b"PK\x03\x04")
