"""The fuzz targets take their seeds, and every input that once broke them."""

import os
import subprocess
from pathlib import Path

from seeds import write_seeds


def test_seeds_and_findings(build, tmp_path):
    for target in write_seeds(os.environ["HPGC"], tmp_path):
        inputs = [*(tmp_path / target).iterdir(), *Path(__file__).parent.glob(f"found/{target}-*")]
        assert inputs
        settings = os.environ | {"HPGC_FUZZ_TARGET": target}
        assert (
            subprocess.run([build / "hpgc_fuzz", *inputs], env=settings, check=False).returncode
            == 0
        )
