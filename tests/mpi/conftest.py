"""Fixtures that run programs on several ranks."""

import json
import os
import subprocess

import pytest

# Containers run as root, and have fewer cores than the tests have ranks.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_btl": "self,vader",  # shared memory: no network is needed
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "ASAN_OPTIONS": "detect_leaks=0",  # Open MPI leaks; the allocator's ledger checks hpgc
}


class Launcher:
    def __init__(self, build):
        self.build = build

    def start(self, ranks, program, *arguments, **settings):
        words = ["mpiexec", "-n", ranks, self.build / program, *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            list(map(str, words)), env=os.environ | SETTINGS | settings, **pipes
        )

    def run(self, *arguments, **settings):
        with self.start(*arguments, **settings) as process:
            try:
                output, errors = process.communicate(timeout=300)
            finally:
                process.terminate()
        return process.returncode, output, errors

    def json(self, ranks, *arguments):
        code, output, errors = self.run(ranks, "hpgc-mpi", *arguments, "--json")
        assert code == 0, errors
        return json.loads(output)

    def error(self, ranks, *arguments):
        """The one message, without the launcher's own remarks."""
        code, output, errors = self.run(ranks, "hpgc-mpi", *arguments)
        assert code != 0 and output == ""
        [message] = [line for line in errors.splitlines() if line.startswith("hpgc: ")]
        return message


@pytest.fixture
def mpi(build):
    return Launcher(build)
