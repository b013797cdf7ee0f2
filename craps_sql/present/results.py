"""Each kind of result, with its lines and its picture."""

from collections.abc import Callable
from functools import partial

from craps_sql.analysis.cells import SweepResult
from craps_sql.analysis.exact.answer import ExactResult
from craps_sql.analysis.exact.best_play import BestPlay
from craps_sql.analysis.exact.edges import Edges
from craps_sql.analysis.sampled.summary import ComparisonResult
from craps_sql.errors import InvalidInput
from craps_sql.present import comparison_text
from craps_sql.present.best_play_text import best_play_lines
from craps_sql.present.exports.output_file import File
from craps_sql.present.exports.page import write_page
from craps_sql.present.listings import edges_lines
from craps_sql.present.pictures.comparison_picture import plot_comparison
from craps_sql.present.pictures.sweep_picture import plot_sweep
from craps_sql.present.sweep_text import sweep_lines
from craps_sql.present.text import Line

Result = ComparisonResult | ExactResult | SweepResult | BestPlay | Edges


def lines_of(result: Result, with_command: bool = False) -> list[str]:
    match result:
        case ComparisonResult():
            lines = [*comparison_text.sampled(result)]
        case ExactResult():
            lines = [*comparison_text.exact(result)]
        case SweepResult():
            lines = [*sweep_lines(result)]
        case BestPlay():
            lines = [*best_play_lines(result)]
        case Edges():
            lines = [*edges_lines(result)]
        case _:
            raise InvalidInput(f"there is no page for a {type(result).__name__}")
    if with_command and (command := getattr(result, "command", None)):
        lines += "", "To repeat it:", Line(command)  # on one line, so that it can be pasted
    return lines


def picture_of(result: Result) -> Callable[[File], None] | None:
    if isinstance(result, ComparisonResult | ExactResult):
        return partial(plot_comparison, result)
    return partial(plot_sweep, result) if isinstance(result, SweepResult) else None


def write_html(result: Result, file: File) -> None:
    """Writes one page, picture and all, for someone who has only a browser."""
    is_blank = isinstance(result, SweepResult) and not result.cells[0].ranked
    write_page(file, lines_of(result, with_command=True), None if is_blank else picture_of(result))
