"""The manual's links lead somewhere."""

import re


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
