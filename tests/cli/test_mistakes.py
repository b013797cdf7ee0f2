"""Commands as they are mistyped. Each refusal names the real cause."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run 100", "'100' is neither an option nor a scenario file"),
        ("run --player Mary Ann:300", "a value that has spaces in double quotes"),
        ("run --player Ann,300,pass", "with colons"),
        ("run mine.toml", "this is a strategy; play it with --player Ann:300:mine.toml"),
        ("compare pass,field", "put spaces between names"),
        ("replay 1-5", "'1-5' is not a whole number"),
        ("dice log.csv --by shooter", "there is no column 'shooter'"),
    ],
)
def test_a_slip_is_named_and_stores_nothing(command, words, cause):
    Path("mine.toml").write_text('[[rule]]\nbet = "field"')
    Path("log.csv").write_text("3,4\n5,5\n")
    assert cause in command(*words.split()).refusal()
    assert not Path("craps.db").exists()
