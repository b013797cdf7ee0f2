"""PostgreSQL and Dask, both on loopback."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from distributed import LocalCluster

from benchmarks.measuring import THREE, afresh, craps_sql, seconds, time_ratio
from benchmarks.runs import TABLES
from benchmarks.trials import AMPLE, COVER

SERVER = Path(__file__).parents[1] / "postgres"


def postgres():
    """PostgreSQL"""
    with TemporaryDirectory() as folder:
        url = subprocess.check_output(
            [SERVER, "start", folder], text=True, stderr=subprocess.DEVNULL
        ).strip()
        try:
            yield from _postgres(url)
        finally:
            subprocess.run([SERVER, "stop", folder], check=True)


def _postgres(url):
    copy_url = url.removesuffix("postgres") + "copy"
    with psycopg.connect(url, autocommit=True) as source:
        source.execute("CREATE DATABASE copy")
        craps_sql(f"init --db {copy_url}")
        run = craps_sql(f"run --rounds 300000 {THREE} --db {url}").seconds
        dumps = {}
        for table in TABLES:
            with source.cursor().copy(f"COPY {table} TO STDOUT") as rows:
                dumps[table] = b"".join(rows)

    def copy():
        with psycopg.connect(copy_url) as target:
            for table, dump in dumps.items():
                with target.cursor().copy(f"COPY {table} FROM STDIN") as rows:
                    rows.write(dump)

    yield time_ratio("`run` of 300,000 rounds, against `COPY` of its rows", run, seconds(copy), 1.5)
    for command, target in ("report", 0.25), ("verify", 1):
        yield time_ratio(
            f"`{command}`, against the run", craps_sql(f"{command} --db {url}").seconds, run, target
        )


def dask():
    """Two Dask workers, against two local ones"""
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        for name, strategy in ("the 30 rules", COVER), ("`three-point-molly`", "three-point-molly"):
            command = f"compare {strategy} --bankroll {AMPLE} --seed 1 --json"
            trials = 10**6
            while (local := afresh(f"{command} --workers 2 --trials {trials}")).seconds < 25:
                trials = int(trials * 30 / (local.seconds - 0.8))
            remote = afresh(f"{command} --scheduler {cluster.scheduler_address} --trials {trials}")
            if json.loads(remote.output) != json.loads(local.output):
                raise SystemExit("the cluster's results differ")
            yield time_ratio(f"{trials:,} trials of {name}", remote.seconds, local.seconds, 1.25)
