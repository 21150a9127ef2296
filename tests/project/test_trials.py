"""No public call escapes the tests of failing and cancelling."""

import re

FORETELLING = {"hpgc_grid_memory", "hpgc_network_memory"}  # they neither allocate nor poll


def test_every_call_with_options_has_a_trial(root):
    headers = "".join(path.read_text() for path in root.glob("include/hpgc/*.h"))
    trials = "".join(path.read_text() for path in root.glob("tests/support/trials_*.c"))
    calls = set(re.findall(r"HPGC_API hpgc_status (\w+)\([^;]*hpgc_options", headers))
    assert {name for name in calls if f"{name}(" not in trials} == FORETELLING
