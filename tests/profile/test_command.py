"""hpgc profile: its figures, its files and its experiments."""

import csv
import json
import os
import re
import shutil
from collections import Counter, defaultdict
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
MOVE = ROOT / "examples/data/motorcycle-move.npy.gz"
KINDS = ["read", "write", "arithmetic", "logic", "compare", "branch"]


def save_noise(path, side=48, dtype=np.int32):
    planes = np.random.default_rng(1).uniform(0, 20, (6, side, side)).astype(dtype)
    planes[2, 0] = planes[3, :, 0] = planes[4, :, -1] = planes[5, -1] = 0
    np.save(path, planes)
    return path


@pytest.fixture
def grid(tmp_path):
    return save_noise(tmp_path / "grid.npy")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text.append(data)


def test_every_breakdown_adds_up(hpgc):
    found = hpgc.json("profile", MOVE, "--repeat", 1)
    assert list(found["operations"]) == KINDS
    assert [level["tasks"] for level in found["levels"]] == [64, 16, 4, 1]
    for table in ("stages", "levels", "tasks", "workers"):
        sums = {kind: sum(row[kind] for row in found[table]) for kind in KINDS}
        assert sums == found["operations"]
    assert all(stage["operations"] > 0 for stage in found["stages"])
    path = sum(level["critical_operations"] for level in found["levels"])
    assert path == found["critical_operations"] == found["scaling"][-1]["path_operations"]
    assert sum(phase["share"] for phase in found["phases"]) == pytest.approx(1)
    serial = hpgc.json("profile", MOVE, "--scheduler", "serial", "--repeat", 1)
    assert found["serial_operations"] == sum(serial["operations"].values())
    assert [row["speedup"] for row in serial["scaling"]] == pytest.approx([1] * 7)


@pytest.mark.parametrize("scheduler", ["hierarchical", "sweep", "partitioned"])
def test_rows_beyond_the_threads_are_modelled(hpgc, grid, scheduler):
    words = [grid, "--scheduler", scheduler, "--block", 8, "--threads", 1]
    found = hpgc.json("profile", *words, "--pes", "8,1,2", "--repeat", 3)
    rows = found["scaling"]
    assert [(row["pes"], row["modelled"]) for row in rows] == [(8, True), (1, False), (2, True)]
    assert [row["runs"] for row in rows] == [0, 3, 0]
    assert rows[1]["cpus"][0] in os.sched_getaffinity(0) and rows[0]["cpus"] is None
    assert rows[1]["speedup"] == 1 and rows[1]["model_speedup"] == pytest.approx(1)
    for row in rows:
        assert 1 - 1e-6 <= row["speedup"] <= row["pes"] + 1e-6
        assert row["over_serial"] == pytest.approx(found["serial_seconds"] / row["seconds"])
    assert found["flow"] == hpgc.json("cut", *words)["flow"]
    assert found["counted_scheduler"] == scheduler.replace("sweep", "hierarchical")


def test_rows_within_the_cpus_run_on_pinned_threads(hpgc, grid):
    if hpgc.json("cut", MOVE)["threads"] < 2:
        pytest.skip("only one CPU")
    found = hpgc.json("profile", grid, "--pes", 2)
    (row,) = found["scaling"]
    assert not row["modelled"] and len(set(row["cpus"])) == found["threads"] == 2
    assert row["speedup"] == pytest.approx(found["one_pe_seconds"] / row["seconds"])


def test_weighing_operations_gives_the_same_model_every_time(hpgc, grid):
    words = ["profile", grid, "--block", 4, "--pes", 1000, "--weight", "operations"]
    first, second = hpgc.json(*words), hpgc.json(*words)
    for key, whole in (("speedup", "total_operations"), ("over_serial", "serial_operations")):
        wanted = first[whole] / first["critical_operations"]
        assert first["scaling"][0][key] == second["scaling"][0][key] == pytest.approx(wanted)


def test_the_cycle_budget(hpgc, grid):
    words = ["--block", 24, "--pes", "1,4", "--clock", "1.5GHz", "--frame-rate", 50, "--labels", 6]
    rows = hpgc.json("profile", grid, *words)["scaling"]
    assert [row["cycles_per_task"] for row in rows] == pytest.approx([1e6, 4e6])


@pytest.mark.parametrize("name", ["g.max", "g.bbk", "g.bq"])
def test_any_file_that_cut_reads(hpgc, grid, tmp_path, name):
    hpgc.json("convert", grid, tmp_path / name)
    found, cut = hpgc.json("profile", tmp_path / name), hpgc.json("cut", tmp_path / name)
    assert all(found[key] == cut[key] for key in ("flow", "sink_nodes", "nodes"))


@pytest.mark.parametrize("policy", ["stealing", "levels"])
def test_reals_that_take_two_solves(hpgc, tmp_path, policy):
    planes = np.load(save_noise(tmp_path / "real.npy", dtype=np.float32))
    planes[2:] *= 1e12
    np.save(tmp_path / "real.npy", planes)
    found = hpgc.json("profile", tmp_path / "real.npy", "--block", 24, "--policy", policy)
    assert found["flow"] == pytest.approx(planes[:2].sum(axis=(1, 2), dtype=float).min())
    assert {phase["phase"]: phase["tasks"] for phase in found["phases"]}["level 0"] > 4
    assert found["scaling"][0]["path_operations"] == found["total_operations"]


PROFILES = [path for path in sorted(ROOT.glob("configs/*.ini")) if "[profile]" in path.read_text()]


@pytest.mark.parametrize("config", PROFILES, ids=lambda path: path.stem)
def test_every_experiment_runs(hpgc, config, grid, tmp_path):
    shipped = hpgc.json("profile", "-c", config, "--repeat", 1, cwd=tmp_path)
    assert shipped["nodes"] == 256 * 256
    assert hpgc.json("profile", "-c", config, grid)["nodes"] == 48 * 48


def test_the_gap_is_to_the_minimum(hpgc):
    found = hpgc.json("profile", "-c", ROOT / "configs/partitioned-gap.ini", "--repeat", 1)
    assert found["gap"] == found["flow"] - hpgc.json("cut", MOVE)["flow"] > 0
    assert not found["exact"] and 0 < found["differing_share"] < 1


def test_an_unknown_key_is_named_with_its_line(hpgc, grid, tmp_path):
    (tmp_path / "bad.ini").write_text("[profile]\n# comment\npes = 1, 2\ncores = 4\n")
    message = hpgc.error("profile", grid, "-c", tmp_path / "bad.ini", status=2)
    assert "bad.ini:4: unknown key 'cores'" in message


@pytest.mark.parametrize("option", ["--lambda 2", "--smoothness potts", "--method bp", "--seed 0"])
def test_a_graph_takes_no_option_of_a_model(hpgc, grid, tmp_path, option):
    name, value = option.split()
    (tmp_path / "model.ini").write_text(f"[profile]\n{name[2:]} = {value}\n")
    for words in ([name, value], ["-c", tmp_path / "model.ini"]):
        assert f"{name} is for a model" in hpgc.error("profile", grid, *words, status=2)


@pytest.mark.parametrize("scheduler", ["hierarchical", "sweep", "serial"])
def test_the_memory_that_it_first_asks_for_is_most_of_its_need(hpgc, scheduler):
    words = ["profile", MOVE, "-s", scheduler, "--pes", 1, "--repeat", 1, "--memory-limit"]
    need = int(re.search(r"needs at least (\d+)", hpgc.error(*words, 100))[1])
    assert "needs at least" in hpgc.error(*words, need - 1)
    assert hpgc.json(*words, need * 5 // 4)["nodes"] == 256 * 256


@pytest.mark.parametrize("pes", ["", "0", "1,", "1,,2", "2x", "-1", "1025"])
def test_bad_lists_of_pes(hpgc, grid, pes):
    assert "pes must be a list" in hpgc.error("profile", grid, "--pes", pes, status=2)


@pytest.mark.parametrize(
    "words",
    [
        "-o a.png",
        "--report a.json",
        "--trace a.html",
        "-o missing/a.csv",
        "-o a.json --trace a.json",
    ],
)
def test_bad_outputs_are_refused_before_the_input_is_read(hpgc, tmp_path, words):
    assert "cannot write" in hpgc.error("profile", "absent.npy", *words.split(), cwd=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["-o", "--trace"])
def test_an_input_is_not_overwritten(hpgc, grid, tmp_path, option):
    path = shutil.copy(grid, tmp_path / "grid.json")
    assert "also an input" in hpgc.error("profile", path, option, path)
    assert path.read_bytes() == grid.read_bytes()


def test_the_terminal_shows_the_figures(hpgc, grid):
    text = hpgc.run("profile", grid, "--threads", 1).stdout
    assert f"{hpgc.json('profile', grid)['total_operations']:,}" in text
    assert "ignores memory bandwidth" in text
    assert text.count(" measured ") == 1 and text.count("  modelled  ") == 6


@pytest.mark.parametrize("weight", ["time", "operations"])
def test_the_trace_has_every_task_and_none_overlap(hpgc, grid, tmp_path, weight):
    words = ["--block", 6, "--pes", "1,2,1000", "--weight", weight, "-o", tmp_path / "p.json"]
    found = hpgc.json("profile", grid, *words, "--trace", tmp_path / "t.json")
    assert json.loads((tmp_path / "p.json").read_text()) == found
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    lanes, names = defaultdict(list), Counter()
    for event in (event for event in events if event["ph"] == "X"):
        lanes[event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
        names[event["pid"], event["name"]] += 1
    for process in (1, 2):
        assert [names[process, f"level {level}"] for level in range(4)] == [64, 16, 4, 1]
    for lane in lanes.values():
        assert all(a[1] <= b[0] + 1e-6 for a, b in pairwise(sorted(lane)))


def test_file_names_stay_text(hpgc, grid, tmp_path):
    start = '=1+1,"<script>&é\n'
    name = os.fsdecode(start.encode() + b"\xff\xc3.npy")
    shown = start + "\ufffd\ufffd.npy"
    grid.rename(tmp_path / name)
    words = ["-o", "p.csv", "--report", "p.html", "--trace", "t.json"]
    found = hpgc.json("profile", name, *words, cwd=tmp_path)
    assert found["file"] == shown
    assert json.loads((tmp_path / "t.json").read_bytes())["otherData"]["file"] == shown
    with open(tmp_path / "p.csv", newline="", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert {row["file"] for row in rows} == {"'" + shown}
    assert [float(row["speedup"]) for row in rows] == [row["speedup"] for row in found["scaling"]]
    page = Page(tmp_path / "p.html")
    assert f"hpgc profile of {shown}" in page.text and not page.tags["script"]


def test_the_page_is_whole_and_small_even_with_many_tasks(hpgc, tmp_path):
    path, report = save_noise(tmp_path / "grid.npy", 200), tmp_path / "p.html"
    done = hpgc.run("profile", path, "--block", 1, "--pes", "1,200", "--repeat", 1, "-o", report)
    assert done.returncode == 0, done.stderr
    page = Page(report)
    assert page.tags["svg"] == 5 and "40,000" in page.text
    assert not page.attributes & {"src", "href"} and "url(" not in report.read_text()
    assert report.stat().st_size < 500_000


@pytest.mark.parametrize("weight", ["time", "operations"])
def test_the_critical_path_is_what_endless_pes_take(hpgc, grid, weight):
    found = hpgc.json("profile", grid, "--block", 8, "--pes", 1000, "--weight", weight)
    assert found["critical_seconds"] == pytest.approx(found["scaling"][0]["seconds"])


@pytest.mark.parametrize("method", ["expansion", "swap"])
def test_a_labelling_run_is_shown_move_by_move(hpgc, tmp_path, method):
    np.save(tmp_path / "u.npy", np.random.default_rng(1).integers(-999, 0, (12, 12, 20)))
    words = ["--unary", tmp_path / "u.npy", "--lambda", 200, "--method", method]
    found = hpgc.json("profile", *words, "--repeat", 1, "--report", tmp_path / "p.html")
    if method == "swap":  # as in a profile, swaps cut the whole graph if labels have costs
        np.save(tmp_path / "free.npy", np.zeros(20, int))
        words += ["--label-costs", tmp_path / "free.npy"]
    labelled = hpgc.json("label", *words, "--scheduler", "hierarchical")
    assert (found["energy"], len(found["moves"])) == (labelled["energy"], labelled["cuts"])
    assert sum(move["operations"] for move in found["moves"]) == found["total_operations"]
    page = Page(tmp_path / "p.html")
    assert page.tags["svg"] == 6 and {"cycle 1", f"{found['energy']:,}"} <= set(page.text)
