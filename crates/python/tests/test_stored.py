"""Records of Python methods, and the command that pip installs."""

import json
import shutil
from pathlib import Path

import flatrate
import nbclient
import pytest
from nbformat import v4
from support import FILE, MINE, command, my_egd, runs, script, small, succeed


@pytest.fixture
def project(tmp_path: Path) -> Path:
    (tmp_path / "code").mkdir()
    (tmp_path / "code/mine.py").write_text(MINE)
    (tmp_path / "code/e.toml").write_text(FILE)
    return tmp_path


def test_only_an_edit_that_matters_is_computed_again(project: Path) -> None:
    assert "Computed 16 new" in succeed(project, "run code/e.toml --out out")
    study = flatrate.load(project / "out")
    assert runs(study, "mine") == runs(study, "egd")
    (project / "code/mine.py").write_text("# A comment.\nUNUSED = 1\n" + MINE)
    assert "Computed 0 new" in succeed(project / "out", "resume .")
    assert "differs" not in succeed(project, "replay out")
    (project / "code/mine.py").write_text(MINE.replace("0.9", "0.8"))
    assert "has changed since" in command(project, "replay out").stderr
    assert "Computed 8 new" in succeed(project, "resume out")


def test_report_and_load_run_no_code(project: Path) -> None:
    succeed(project, "run code/e.toml --out out")
    flatrate.run(small(my_egd), out=project / "pickled")
    (project / "code/mine.py").write_text("raise SystemExit(9)")
    [pickle] = (project / "pickled/records").glob("*.pkl")
    pickle.write_bytes(b"no pickle")
    for folder, count in [("out", 16), ("pickled", 8)]:
        succeed(project, f"report {folder}")
        assert len(flatrate.load(project / folder).trials) == count
        assert command(project, f"resume {folder}").returncode == 2


def test_a_function_without_a_file_shards_resumes_and_replays_elsewhere(tmp_path: Path) -> None:
    experiment = repr(small("MINE")).replace("'MINE'", "mine")
    ran = script(tmp_path, f"{MINE}\nflatrate.run({experiment}, 'out', shard='0/2')")
    assert ran.returncode == 0, ran.stderr
    (tmp_path / "script.py").unlink()
    shutil.move(tmp_path / "out", tmp_path / "moved")
    assert "Computed 4 new" in succeed(tmp_path, "resume moved")
    assert "differs" not in succeed(tmp_path, "replay moved")
    assert runs(flatrate.load(tmp_path / "moved"), "mine") == runs(
        flatrate.run(small("egd")), "egd"
    )


def test_an_edited_cell_is_computed_again_and_a_study_shows_itself(tmp_path: Path) -> None:
    run = "flatrate.run(" + repr(small("MINE")).replace("'MINE'", "mine") + ", 'out')"
    count = f"print({run}.computed)"
    cells = [MINE, count, MINE, count, "def size(eta, t): return eta", count, run]
    book = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in book.cells for output in cell.outputs]
    assert [output["text"] for output in outputs if "text" in output] == ["8\n", "0\n", "8\n"]
    html = outputs[-1]["data"]["text/html"]
    assert "<table>" in html and html.count("<img") == 2


def test_the_leaderboard_and_fit_take_a_file(project: Path) -> None:
    board = "leaderboard --quick --only tails --out board --with egd --with code/mine.py:mine"
    succeed(project, board)
    rows = (project / "board/trials.csv").read_text().splitlines()
    mine, egd = (
        [row.replace(name, "") for row in rows if name in row] for name in (",mine", ",egd untuned")
    )
    assert mine == egd and len(mine) == 5
    (project / "data.csv").write_text(
        "x,y\n" + "".join(f"{x / 9},{x * x / 40 + x % 2}\n" for x in range(30))
    )
    fits = [
        json.loads(
            command(
                project, f"fit data.csv --model glm --json --holdout 0.2 --optimizer {name}"
            ).stdout
        )
        for name in ("egd", "code/mine.py:mine")
    ]
    assert fits[0]["theta"] == fits[1]["theta"]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (MINE.replace("def mine", "def other"), "has no `mine`; its models and methods: other"),
        (MINE + "\n1 +", "SyntaxError"),
        (MINE + "\nflatrate.run('glm-low')", '__name__ == "__main__"'),
        (MINE.replace("0.9**t", "0"), 'mine.py", line 5, in size'),
    ],
)
def test_the_command_shows_what_is_wrong_with_a_file(
    project: Path, source: str, shown: str
) -> None:
    (project / "code/mine.py").write_text(source)
    ran = command(project, "run code/e.toml --out out")
    assert ran.returncode == 2 and shown in ran.stderr, ran.stderr
