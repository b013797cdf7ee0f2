import sys

from helpers import start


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
