"""Worker processes, and Ctrl-C."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import script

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

os.environ["FIRST"] = str(os.getpid())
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
