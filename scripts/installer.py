"""Makes .venv and installs the checkout in it. `setup` and `setup.cmd` find a Python to run this.

installer.py install [EXTRAS]
installer.py check [EXTRAS]      exits with 0 if that is already done
"""

# Every command waits for `check`, and pathlib is slow to import.
# ruff: noqa: PTH110, PTH118, PTH120, PTH123
import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, r"Scripts\python.exe" if os.name == "nt" else "bin/python")


def stamp(extras: str) -> str:
    return os.path.join(VENV, f"installed-{extras}")


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def wanted() -> bytes:
    """Moving the checkout or changing what it needs calls for a new install."""
    return os.fsencode(ROOT) + b"\n" + read(os.path.join(ROOT, "pyproject.toml"))


def is_installed(extras: str) -> bool:
    return os.path.exists(stamp(extras)) and read(stamp(extras)) == wanted()


def succeeds(*command: str, quietly: bool = False) -> bool:
    """Standard input and output are left for the command that the user asked for."""
    from subprocess import DEVNULL, call

    said = DEVNULL if quietly else sys.stderr
    try:
        return call(command, cwd=ROOT, stdin=DEVNULL, stdout=said, stderr=said) == 0
    except OSError:
        return False


def install(extras: str) -> None:
    pip = PYTHON, "-m", "pip", "--disable-pip-version-check"
    has_pip = succeeds(*pip, "--version", quietly=True)
    if not (has_pip or succeeds(sys.executable, "-m", "venv", "--clear", VENV)):
        sys.exit(f"error: {sys.executable} could not make .venv; see docs/install.md")
    print("Installing craps-sql in .venv; this happens once.", file=sys.stderr, flush=True)
    project = f".[{extras}]" if extras else "."
    if not succeeds(*pip, "install", "--quiet", "--only-binary=numba,llvmlite", "-e", project):
        sys.exit("error: pip could not install craps-sql; see docs/install.md")
    for each in "", extras:
        with open(stamp(each), "wb") as file:
            file.write(wanted())


if __name__ == "__main__":
    action, extras = sys.argv[1], ",".join(sys.argv[2:])  # PowerShell may split them at commas
    try:
        sys.exit(install(extras) if action == "install" else not is_installed(extras))
    except KeyboardInterrupt:
        sys.exit(130)
