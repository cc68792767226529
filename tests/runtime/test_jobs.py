import socket
import subprocess
import time
from contextlib import ExitStack
from functools import partial

import pandas as pd
import pytest
from support import BIN, newest, run

from hhscreen.runtime.errors import InputError
from hhscreen.runtime.files import atomic_path
from hhscreen.runtime.jobs import Compute, run_jobs
from hhscreen.runtime.spreadsheets import for_spreadsheet


def scaled(log, factor, job):
    if job == 3 and (log.parent / "fail").exists():
        raise KeyboardInterrupt
    with log.open("a") as file:
        print(job, file=file)
    return factor * job


def test_finished_jobs_are_reused_but_only_for_the_same_work(tmp_path):
    log, compute = tmp_path / "log", Compute(workers=1, checkpoints=tmp_path / "checkpoints")
    (tmp_path / "fail").touch()
    with pytest.raises(KeyboardInterrupt):
        run_jobs(partial(scaled, log, 10), range(5), compute, "test")
    (tmp_path / "fail").unlink()
    assert run_jobs(partial(scaled, log, 10), range(5), compute, "test") == [0, 10, 20, 30, 40]
    assert log.read_text().split() == list("01234")
    assert run_jobs(partial(scaled, log, 7), range(5), compute, "test") == [0, 7, 14, 21, 28]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (target := tmp_path / "table.csv").write_text("good")
    with pytest.raises(OSError, match="full"), atomic_path(target) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]


def test_text_stays_text_in_a_spreadsheet():
    table = for_spreadsheet(pd.DataFrame({"sample": ["=1+1", "A7"], "zT": [-1.0, 2], "supply_risk": [None, 4.5]}))
    assert table.to_numpy().tolist() == [["'=1+1", -1, "unknown"], ["A7", 2, 4.5]]


def test_an_unreachable_scheduler_gets_a_clear_error(monkeypatch):
    monkeypatch.setattr("hhscreen.runtime.jobs.CONNECT_SECONDS", 0.3)
    with socket.socket() as own:  # bound here, but never listening
        own.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            run_jobs(abs, [1], Compute(scheduler=f"tcp://127.0.0.1:{own.getsockname()[1]}"), "test")


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(demo, tmp_path):
    from distributed import Client

    run("hhscreen", "init", tmp_path, cwd=tmp_path)
    shared = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file=scheduler.json",
    ]
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(
                subprocess.Popen([BIN / command[0], *command[1:]], cwd=tmp_path, stdout=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("dask", "scheduler", "--port=0", *shared)
        workers = [start("dask", "worker", "--nthreads=1", "--no-nanny", *shared) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=60))
        client.wait_for_workers(2)
        study = start(
            "kedro",
            "run",
            "--env=demo",
            "--to-outputs=shortlist",
            f"--params=compute.scheduler={client.scheduler.address}",
        )
        while not (all(client.processing().values()) and any(tmp_path.glob("data/demo/05_model_input/*/choices.json"))):
            assert study.poll() is None
            time.sleep(0.02)
        workers[0].kill()
        assert study.wait(300) == 0
    assert newest(tmp_path, "shortlist.csv").read_text() == newest(demo, "shortlist.csv").read_text()
