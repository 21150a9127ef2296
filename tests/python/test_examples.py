"""The manual's examples run."""

import re

import pytest


@pytest.mark.parametrize("page", ["python.md", "pymaxflow.md"])
def test_examples_run(root, page):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / page).read_text(), re.DOTALL)
    if any("tqdm" in block for block in blocks):
        pytest.importorskip("tqdm")
    names = {}
    exec("\n".join(blocks), names)
    labels = names["cut"].labels if "cut" in names else names["labels"]
    assert labels.shape == names["picture"].shape
    assert 0 < labels.mean() < 1
