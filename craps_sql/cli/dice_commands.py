"""The command that judges a log of dice without playing it."""

from typing import Annotated

import typer

from craps_sql.cli.options import DiceColumns, DiceFormat, Html, Json, Plot, Where, text
from craps_sql.cli.results import Destinations


def dice(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Recorded rolls; - is standard input.")
    ],
    by: Annotated[
        str | None, text("COLUMN", "Judge each shooter, set or date in this column.")
    ] = None,
    dice_format: DiceFormat = None,
    dice_columns: DiceColumns = None,
    where: Where = None,
    plot: Plot = None,
    html: Html = None,
    json: Json = False,
) -> None:
    """Test a log of real throws for fewer sevens than luck, and for unfair dice.

    Example: craps-sql dice practice.csv --by set --plot practice.png
    """
    from craps_sql.analysis.skill import judge_dice

    to = Destinations(json, plot, html).checked()
    to.send(
        judge_dice(file, by=by, dice_format=dice_format, dice_columns=dice_columns, where=where)
    )
