"""What only a real server can show. Every test of a `target` runs on one too."""

import subprocess
from tempfile import TemporaryDirectory

from helpers import ROOT, TO_BE_STOPPED, query, rows_of, start, wait_for_rounds
from sqlalchemy import make_url

from craps_sql import compare, connect, probability_report, resume, run_simulation, verify

OPTIONS = {
    "players": ["Ann:99999:iron-cross:10", "Bo:99999:three-point-dolly:10"],
    "rules": "casino",
}


def test_a_seed_gives_the_same_rows_and_results_on_both_databases(postgres_url, memory):
    results = []
    with connect(postgres_url) as server:
        for db in memory, server:
            run = run_simulation(db, seed=5, rounds=300, **OPTIONS)
            history = (
                "SELECT round_no, player_name, bankroll_cents, on_table_cents FROM bankroll_history"
            )
            comparison = compare(db, ["pass", "martingale"], trials=70, seed=5)
            trials = query(db, "SELECT * FROM trials ORDER BY trial_no, strategy_no")
            stored = rows_of(db, 1), sorted(query(db, history)), trials
            results.append((run, probability_report(db), comparison, *stored))
    assert results[0] == results[1]


def test_the_password_is_in_no_output_and_no_row(command, postgres_url):
    url = make_url(postgres_url)
    said = [
        command(*words, "--db", postgres_url)
        for words in (["init"], ["init", "--json"], ["run"], ["list"])
    ]
    wrong = url.set(password="not-" + url.password).render_as_string(hide_password=False)
    said.append(command("run", "--db", wrong))
    assert "authentication failed" in said[-1].refusal()
    with connect(postgres_url) as db:
        assert url.password not in str([said, query(db, "SELECT * FROM simulations")])


def test_a_run_whose_server_stops_is_finished_by_resume(postgres_url, memory):
    def server(action):
        script = [ROOT / "scripts" / "postgres", action, folder]
        return subprocess.run(script, check=True, capture_output=True, text=True).stdout.strip()

    arguments = [
        "run",
        "--rules=casino",
        "--seed=5",
        "--rounds=800",
        *(f"--player={p}" for p in OPTIONS["players"]),
    ]
    with TemporaryDirectory() as folder:
        url = server("start")
        try:
            with connect(url) as db:
                process = start(*arguments, "--db", url, program=TO_BE_STOPPED)
                wait_for_rounds(db, process, 50)
        finally:
            server("stop")
        (line,) = process.communicate()[1].splitlines()
        assert process.returncode == 1
        assert "craps-sql resume 1" in line
        server("start")
        try:
            with connect(url) as db:
                assert verify(db)
                resume(db)
                run_simulation(memory, seed=5, rounds=800, **OPTIONS)
                assert rows_of(db, 1) == rows_of(memory, 1)
        finally:
            server("stop")
