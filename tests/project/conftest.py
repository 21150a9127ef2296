"""Fixtures for the tests that build hpgc again, outside the checkout."""

import os
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """
    A folder for builds. They use the flags of the release preset and run two folders below their
    sources, as it does, so that ccache gives them its objects.
    """
    folder = tmp_path_factory.mktemp("outside")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "HPGC_LIBRARY"):
            patch.delenv(name, raising=False)
        patch.setenv("CC", os.environ.get("CC", "cc"))
        patch.setenv("CFLAGS", "-Werror")
        patch.setenv("CMAKE_C_COMPILER_LAUNCHER", "ccache")
        patch.setenv("CCACHE_BASEDIR", str(folder))
        patch.setenv("SKBUILD_BUILD_DIR", "build/wheel")
        patch.setenv("TMPDIR", str(folder))
        patch.chdir(folder)
        yield folder


@pytest.fixture(scope="module")
def repository(outside):
    """A git repository of the checkout as it is now, committed or not."""
    folder = outside / "repository"
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "--work-tree", Path(__file__).parents[2], "add", "--all"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "-m", "Snapshot"], check=True)
    subprocess.run([*git, "reset", "--quiet", "--hard"], check=True)
    return folder


class Readme:
    text = (Path(__file__).parents[2] / "README.md").read_text()

    def block(self, language):
        (found,) = re.findall(rf"```{language}\n(.*?)```", self.text, re.DOTALL)
        return found


@pytest.fixture
def readme():
    return Readme()
