"""The package loads its modules when they are first used."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import hpgc


def test_each_name_is_what_type_checkers_take_it_for():
    homes = {
        alias.asname or alias.name: getattr(importlib.import_module(node.module), alias.name)
        for node in ast.walk(ast.parse(Path(hpgc.__file__).read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hpgc")
        for alias in node.names
    }
    assert {name: getattr(hpgc, name) for name in hpgc.__all__} == homes
    assert set(hpgc.__all__) <= set(dir(hpgc))
    assert not hasattr(hpgc, "declare")


def test_a_cut_loads_no_vision():
    program = "import hpgc, sys; hpgc.cut_grid([[[0, 1]]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "hpgc.cuts" in loaded and "hpgc._images" not in loaded
