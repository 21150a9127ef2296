"""The marks that count operations cost the fast kernel not one instruction."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MARKED = ["trees.c", "tree_search.h", "grid_nodes.h", "general_nodes.h"]


def instructions(root, traits, counted, target):
    flags = ["-std=c11", "-O2", "-Werror=implicit-function-declaration", "-DVARIANT=kernel"]
    flags += [f"-D{trait}" for trait in [*traits.split(), f"COUNTED={counted}"]]
    flags += [f"-I{folder}" for folder in (root, ROOT, ROOT / "include")]
    compiler = os.environ.get("CC", "cc").split()
    subprocess.run([*compiler, *flags, "-c", root / "kernels/trees.c", "-o", target], check=True)
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", target], text=True)
    return len(re.findall(r"^ +[0-9a-f]+:\t", listing, re.MULTILINE))


@pytest.mark.parametrize(
    "traits", ["NEIGHBOURS=4 LANE_BITS=16", "NEIGHBOURS=0 LANE_BITS=32 INDEX_BITS=32"]
)
def test_the_fast_kernel_is_as_long_as_one_without_marks(traits, tmp_path):
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels/tally.h").write_text("/* A mark that is left will not compile. */\n")
    for name in MARKED:
        text = (ROOT / "kernels" / name).read_text()
        text = re.sub(r"\b(STAGE|COUNT_IN)\(.*\);|.*MAX_SITES.*", "", text)
        (tmp_path / "kernels" / name).write_text(re.sub(r"\b(DO|IS|LET)\(", "(", text))

    fast = instructions(ROOT, traits, 0, tmp_path / "fast.o")
    stripped = instructions(tmp_path, traits, 0, tmp_path / "stripped.o")
    counted = instructions(ROOT, traits, 1, tmp_path / "counted.o")
    print(f"{traits}: {fast} instructions; without marks {stripped}; counted {counted}")
    assert fast == stripped > 500
    assert counted != fast
