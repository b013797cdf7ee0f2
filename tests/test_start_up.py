import shutil
import sys

from helpers import ROOT, start


def test_a_plain_run_imports_no_extra_and_nothing_heavy(command):
    command("init")
    script = (
        "import sys; from craps_sql.cli.main import run_command; run_command(sys.argv[1:]);"
        "print(*{name.partition('.')[0] for name in sys.modules}, file=sys.stderr)"
    )
    heavy = {
        "psycopg",
        "distributed",
        "dask",
        "numba",
        "scipy",
        "matplotlib",
        "alembic",
        "crapssim",
    }
    for argument, unwanted in (
        ("run", heavy),
        ("report", heavy),
        ("--help", heavy | {"sqlalchemy", "numpy"}),
    ):
        loaded = start(argument, program=[sys.executable, "-c", script]).communicate()[1].split()
        assert "typer" in loaded
        assert not unwanted & set(loaded)


def test_a_kernel_is_never_loaded_stale(tmp_path):
    """Numba itself would miss an edit to any file but the one that it was asked to compile."""
    package = tmp_path / "craps_sql"
    shutil.copytree(ROOT / "craps_sql", package, ignore=shutil.ignore_patterns("__pycache__"))
    script = (
        "from craps_sql.game import kernel; from craps_sql.game.strategy import machine;"
        "print(kernel.runner(machine.cents, compiled=True)(1e30))"
    )

    def most_cents():
        return int(start(program=[sys.executable, "-c", script], cwd=tmp_path).communicate()[0])

    assert most_cents() == 10**11 + 1
    assert list(package.rglob("*.nbi"))
    limits = package / "limits.py"
    limits.write_text(limits.read_text().replace("BET_CENTS = 10**11", "BET_CENTS = 1000"))
    assert most_cents() == 1001
