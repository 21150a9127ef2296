"""Help, exit codes and config files."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal

pytestmark = pytest.mark.usefixtures("answer")


def test_help_describes_every_command(hpgc):
    overview = hpgc.run("--help")
    commands = re.findall(r"^  (\w+) ", overview.stdout, re.MULTILINE)
    assert overview.returncode == 0 and {"cut", "convert"} <= set(commands)
    for command in commands:
        done = hpgc.run(command, "--help")
        assert (done.returncode, done.stderr) == (0, "")
        for option in ("--threads N", "--config FILE", "--output FILE", "--json", "--repeat N"):
            assert option in done.stdout


def test_version(hpgc):
    assert re.fullmatch(r"hpgc \d+\.\d+\.\d+\n", hpgc.run("--version").stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Usage"),
        ("slice", "unknown command 'slice'"),
        ("cut", "no file"),
        ("cut grid.npy more", "unexpected argument 'more'"),
        ("cut grid.npy --fast", "unknown option --fast"),
        ("cut grid.npy -Z", "unknown option -Z"),
        ("cut grid.npy --compress", "unknown option --compress"),
        ("cut grid.npy --threads", "needs a value"),
        ("cut grid.npy --threads -1", "'-1'"),
        ("cut grid.npy --threads 2x", "'2x'"),
        ("cut grid.npy --repeat 0", "'0'"),
        ("cut grid.npy --block 99999999999999999999", "whole number"),
        ("cut grid.npy --fan-in 3", "2, 4, 8"),
        ("cut grid.npy --scheduler quick", "hierarchical"),
        ("cut grid.npy --pin tight", "tight"),
        ("cut grid.npy --memory-limit lots", "500M"),
    ],
)
def test_misuse_exits_with_2(hpgc, words, message):
    assert message in hpgc.error(*words.split(), status=2)


def test_files_that_cannot_be_read_exit_with_1(hpgc):
    assert "absent.npy: No such file" in hpgc.error("cut", "absent.npy")
    assert "directory" in hpgc.error("cut", ".")
    assert "absent.ini: No such file" in hpgc.error("cut", "grid.npy", "--config", "absent.ini")


def test_a_report_that_cannot_be_written_is_a_failure(hpgc):
    with open("grid.npy") as read_only:
        done = hpgc.run("cut", "grid.npy", stdout=read_only)
    assert done.returncode == 1 and "standard output" in done.stderr


def test_a_config_names_files_from_its_own_folder(hpgc, answer, scratch):
    (scratch / "job").mkdir()
    Path("job/run.ini").write_text('[cut]\nfile = ../grid.npy\noutput = "my labels.npy"\n')
    hpgc.json("cut", "--config", "job/run.ini")
    assert_equal(np.load("job/my labels.npy"), answer[1])


def test_the_command_line_wins_over_a_config(hpgc):
    Path("run.ini").write_text("file = absent.npy\nscheduler = serial\nverify = yes\n")
    report = hpgc.json("cut", "--scheduler", "hierarchical", "-c", "run.ini", "grid.npy")
    assert (report["scheduler"], report["verified"]) == ("hierarchical", True)


@pytest.mark.parametrize(
    "text",
    [
        "scheduler=serial",
        "\ufeff; note\r\n\r\n[Cut]\r\n# note\r\nScheduler: SERIAL ; note\r\n",
        "[cut]\n  threads = 1\n\tscheduler = 'serial'\n",
        "compress = yes\nscheduler = serial\n[convert]\nthreads = 1\n",
    ],
)
def test_config_spellings(hpgc, text):
    Path("run.ini").write_bytes(text.encode())
    assert hpgc.json("cut", "grid.npy", "--config", "run.ini")["scheduler"] == "serial"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("; note\n\nthread = 2\n", 3, "unknown key 'thread'"),
        ("[cut]\ncompress = yes\n", 2, "unknown key 'compress'"),
        ("[cat]\nthreads = 2\n", 2, "[cat]"),
        ("verify = maybe\nblock = x\n", 1, "'maybe'"),
        ("threads = 1\nverify\n", 2, "key = value"),
    ],
)
def test_config_errors_give_the_line(hpgc, text, line, message):
    Path("run.ini").write_text(text)
    error = hpgc.error("cut", "grid.npy", "--config", "run.ini", status=2)
    assert f"run.ini:{line}: " in error and message in error
