"""The law of large numbers: the first 100, 1,000 and 10,000 games against the true chances.

Run it with: .venv/bin/python scripts/experiment.py
"""

from craps_sql import connect, probability_report, run_simulation

with connect() as db:
    run = run_simulation(db, rounds=10_000)
    print(f"Simulation {run.simulation_id}, seed {run.seed}")
    print(f"{'Games':>6}{'Actual':>10}{'Simulated':>12}{'% Difference':>15}")
    for report in probability_report(db, run.simulation_id, games=[100, 1_000, 10_000]).reports:
        wins = report.total_win
        print(
            f"{report.games:6}{wins.actual:10.3f}{wins.simulated:12.3f}{wins.percent_difference:15.3f}"
        )
