"""Worker processes, and Ctrl-C."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import command, script

HEAD = """
import os, time, flatrate
def sweep(method, **options):
    experiment = {"n": 200, "trials": 400, "model": {"name": "glm"}, "protocol": {"steps": 5}}
    return flatrate.run(experiment | {"optimizer": [method, "gd"]}, **options)

def is_worker():
    '''Holds back the first process until a worker has joined it.'''
    if os.environ["FIRST"] != str(os.getpid()):
        open("joined", "w").close()
        return True
    time.sleep(0 if os.path.exists("joined") else 0.05)
    return False

os.environ.setdefault("FIRST", str(os.getpid()))
"""


def test_workers_give_the_same_bytes_from_a_script_without_a_guard(tmp_path: Path) -> None:
    ran = script(tmp_path, HEAD + """
def noisy(loss, theta):
    is_worker()
    print("a line that is no reply")
    while True:
        yield (theta := theta - 0.01 * loss.grad(theta) + 0.01 * loss.rng.normal(size=len(theta)))

sweep(noisy, out="three", threads=3)
assert os.path.exists("joined")
sweep(noisy, out="one", threads=1)
""")  # fmt: skip
    assert ran.returncode == 0 and "Warning" not in ran.stderr, ran.stderr
    assert (tmp_path / "one/trials.csv").read_bytes() == (
        tmp_path / "three/trials.csv"
    ).read_bytes()


@pytest.mark.parametrize(
    ("failure", "shown"),
    [
        ("{}['absent']", ["KeyError: 'absent'", "{}['absent']", "in fails", "`fails` failed at n"]),
        ("os._exit(7)", ["worker process ended", "`fails` failed at n"]),
    ],
)
def test_a_failure_in_a_worker_stops_the_sweep(
    tmp_path: Path, failure: str, shown: list[str]
) -> None:
    ran = script(tmp_path, HEAD + f"""
def fails(loss, theta):
    if is_worker():
        {failure}
    yield theta

sweep(fails, threads=2)
""")  # fmt: skip
    assert ran.returncode == 1 and all(text in ran.stderr for text in shown), ran.stderr


def test_a_worker_that_would_read_newer_code_is_not_used(tmp_path: Path) -> None:
    (tmp_path / "helper.py").write_text("def factor():\n    return 0\n")
    ran = script(tmp_path, HEAD + """
import helper
open("helper.py", "w").write("def factor():\\n    return 0.5 + 0.25\\n")

def scaled(loss, theta):
    time.sleep(0.01)
    yield theta * helper.factor()

assert sweep(scaled, threads=2).trials.query("optimizer == 'scaled'").error_last.max() == 0
""")  # fmt: skip
    assert ran.returncode == 0 and "on one core only" in ran.stderr, ran.stderr


@pytest.mark.parametrize(
    "stuck", ["yield theta * (1 + loss.rng.random())**0.0", "pass", "time.sleep(999)"]
)
def test_ctrl_c_stops_a_sweep_and_the_interpreter_goes_on(tmp_path: Path, stuck: str) -> None:
    (tmp_path / "script.py").write_text(HEAD + f"""
# A background job inherits a SIGINT that is ignored.
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)

def endless(loss, theta):
    print("running", flush=True)
    while True:
        {stuck}
    yield theta

try:
    sweep({{"name": endless, "steps": 10**9}}, threads=2, out="out")
except KeyboardInterrupt:
    print("then", sweep("egd", out="out").computed)
""")  # fmt: skip
    with subprocess.Popen(
        [sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout and child.stdout.readline() == b"running\n"
        child.send_signal(signal.SIGINT)
        try:
            assert child.communicate(timeout=60)[0] == b"then 800\n"
        finally:
            child.kill()
    assert child.returncode == 0


def test_a_method_that_keeps_a_log_loses_none_of_it_and_is_named(tmp_path: Path) -> None:
    source = """
log = []
def logs(loss, theta):
    log.append(is_worker())
    yield theta

sweep(logs, threads=2)
assert os.path.exists("joined") and log == [False] * 400
"""
    ran = script(tmp_path, HEAD + source)
    assert ran.returncode == 0 and "`logs` changes a value outside itself" in ran.stderr, ran.stderr


def test_the_precision_of_a_library_reaches_workers_and_keys(tmp_path: Path) -> None:
    source = """
import torch
def rounds(loss, theta):
    is_worker()
    yield torch.tensor(theta.tolist()).numpy()

sweep(rounds, out="out", threads=1, trials=1)
torch.set_default_dtype(torch.float64)
study = sweep(rounds, out="out", threads=2)
mine = study.trials.query("optimizer == 'rounds'")
assert os.path.exists("joined") and study.computed == 799
assert mine.error_last.equals(mine.error_start)
"""
    ran = script(tmp_path, HEAD + source)
    assert ran.returncode == 0 and "Warning" not in ran.stderr, ran.stderr


def test_the_leaderboard_uses_workers_and_prints_only_its_results(tmp_path: Path) -> None:
    source = """
print("imported")
def mine(loss, theta):
    is_worker()
    yield theta
"""
    (tmp_path / "mine.py").write_text(HEAD + source)
    ran = command(
        tmp_path, "leaderboard --quick --only tails --trials 200 --threads 2 --with mine.py:mine"
    )
    assert ran.returncode == 0 and (tmp_path / "joined").exists(), ran.stderr
    assert "one core" not in ran.stderr and "imported" not in ran.stdout
