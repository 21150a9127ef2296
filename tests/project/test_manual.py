"""The README's programs run, and the manual's links lead somewhere."""

import os
import re
import subprocess
import sys


def block(root, language):
    return re.search(rf"```{language}\n(.*?)```", (root / "README.md").read_text(), re.DOTALL)[1]


def test_the_c_program(root, build, scratch):
    flags = ["-std=c11", "-Wall", "-Werror", f"-I{root}/include", f"-L{build}", "-lhpgc"]
    subprocess.run(["cc", "-xc", "-", *flags], input=block(root, "c"), text=True, check=True)
    settings = os.environ | {"LD_LIBRARY_PATH": str(build)}
    assert subprocess.check_output("./a.out", env=settings, text=True) == "0 1 1\n"


def test_the_python_program(root):
    output = subprocess.check_output([sys.executable, "-Bc", block(root, "python")], text=True)
    assert re.fullmatch(r"\d{8} \(480, 640\)\n", output)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_has_every_page(root):
    pages = list((root / "docs").glob("*.md"))
    broken = []
    for page in [root / "README.md", *pages]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    readme = (root / "README.md").read_text()
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
