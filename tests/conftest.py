"""Fixtures for the tests that run the hpgc command."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent


class Command:
    def run(self, *arguments, **options):
        words = [os.environ["HPGC"], *map(str, arguments)]
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.run(words, timeout=300, check=False, **(defaults | options))

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def cut(self, *arguments, **options):
        """The flow and the labels, which it leaves in the working directory."""
        report = self.json("cut", *arguments, "-o", "labels.npy", **options)
        return report["flow"], np.load("labels.npy")

    def error(self, *arguments, status=1, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        return done.stderr


@pytest.fixture
def hpgc():
    return Command()


@pytest.fixture
def root():
    """The checkout."""
    return ROOT


@pytest.fixture
def build():
    """The folder that CMake built in."""
    return Path(os.environ["HPGC_BUILD"])


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def public_data():
    """Public data sets that cannot be shipped: $HPGC_DATA, or a folder beside the checkout."""
    folder = Path(os.environ.get("HPGC_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no public data in {folder}")
    return folder
