"""The man page and the shell completions have every command and option that --help has."""

import os
import re
import subprocess

import pytest

BASH = """
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_hpgc "$1" "${COMP_WORDS[-1]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""
ZSH = """
_describe() { print -l -- ${${(P)2}%%:*} }
script=$0 words=("$@") CURRENT=$#
() { source $script }
"""


@pytest.fixture
def options(hpgc):
    """The long options of each command."""
    listing = hpgc.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\S+)", listing, re.MULTILINE)
    found = {
        name: re.findall(r"^ {2,6}(?:-., )?(--[\w-]+)", hpgc.run(name, "-h").stdout, re.MULTILINE)
        for name in commands
    }
    assert "--threads" in found["cut"]
    return found


def test_the_man_page(build, options):
    words = ["groff", "-man", "-Tascii", "-P-cbou", "-ww", build / "hpgc.1"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    _, *parts = re.split(r"^HPGC (\S+)$", done.stdout, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    for command, names in options.items():
        tags = re.findall(r"\n\n +(?:-., )?(--[\w-]+)", sections[command.upper()])
        assert set(names) <= set(tags)


@pytest.mark.parametrize(("shell", "driver"), [("bash", BASH), ("zsh", ZSH)], ids=["bash", "zsh"])
def test_completion(root, options, shell, driver):
    def complete(*words):
        script = root / f"cmake/completion.{shell}"
        line = [shell, "-c", driver, script, os.environ["HPGC"], *words]
        return subprocess.check_output(line, text=True).split()

    assert set(complete("")) - {"--help", "--version"} == set(options)
    for command, names in options.items():
        assert complete(command, "--") == names
