"""The command that gives what a page shows of one stored item or one file."""

from typing import Any

from craps_sql.analysis.command_line import command_line


def command_for(verb: str, argument: object, **options: Any) -> str:
    quoted = str(command_line(str(argument), [], options))
    return quoted.replace(" ", f" {verb} ", 1)
