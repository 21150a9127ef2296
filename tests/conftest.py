"""Fixtures for the tests that run the hpgc command."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


class Command:
    def run(self, *arguments, **options):
        words = [os.environ["HPGC"], *map(str, arguments)]
        return subprocess.run(words, capture_output=True, text=True, timeout=300, check=False, **options)

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def error(self, *arguments, status=1, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        return done.stderr


@pytest.fixture
def hpgc():
    return Command()


@pytest.fixture
def public_data():
    """Public data sets that cannot be shipped: $HPGC_DATA, or a folder beside the checkout."""
    folder = Path(os.environ.get("HPGC_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no public data in {folder}")
    return folder
