"""The hooks by which IPython and Jupyter show a result: the terminal's lines, as tables."""

from collections.abc import Iterable
from typing import Any

from craps_sql.analysis.history.details import Details
from craps_sql.analysis.history.replay import RoundStory
from craps_sql.analysis.history.report import ProbabilityReport
from craps_sql.analysis.history.verification import Verification
from craps_sql.errors import printable
from craps_sql.jobs.runs import RunResult
from craps_sql.present import text
from craps_sql.present.details_text import detail_lines
from craps_sql.present.exports.page import blocks
from craps_sql.present.listings import contents_lines
from craps_sql.present.notebook.frames import MAIN_TABLES, to_frame
from craps_sql.present.notebook.rounds import Rounds, first_rounds_lines, rounds_lines
from craps_sql.present.replay_text import verification_line
from craps_sql.present.report_text import whole_report_lines
from craps_sql.present.results import lines_of
from craps_sql.present.run_text import run_lines
from craps_sql.store.contents import Contents

_CLASSES = "craps-sql tex2jax_ignore mathjax_ignore"  # or two dollar signs would make a formula
_STYLE = """
div.craps-sql p { margin: .2em 0 } div.craps-sql .scroll { overflow-x: auto }
div.craps-sql table { margin: .8em 0; font-variant-numeric: tabular-nums }
div.craps-sql th, div.craps-sql td { text-align: right } div.craps-sql td { vertical-align: top }
div.craps-sql table .text { text-align: left }
"""


def attach_hooks() -> None:
    """From here, since the records themselves know nothing of how they are shown."""
    for kind in MAIN_TABLES:
        for name, hook in ("_repr_html_", _html), ("_repr_pretty_", _text), ("to_frame", to_frame):
            setattr(kind, name, hook)


def _html(result: object) -> str:
    return f'<div class="{_CLASSES}"><style>{_STYLE}</style>{"".join(blocks(_lines(result)))}</div>'


def _text(result: object, printer: Any, _is_cycle: bool) -> None:
    printer.text("\n".join(map(printable, text.wrapped(_lines(result)))).rstrip())


def _lines(result: Any) -> Iterable[str]:
    match result:
        case RunResult():
            return run_lines(result)
        case ProbabilityReport():
            return whole_report_lines(result, [])
        case Details():
            return detail_lines(result)
        case Contents():
            return contents_lines(result)
        case Verification():
            return [verification_line(result)]
        case RoundStory():
            return rounds_lines([result])
        case Rounds():
            return first_rounds_lines(result)
    return lines_of(result)
