import re
import subprocess

import pytest

from tests.docs.pages import ROOT, blocks, follow, shell, steps


def test_the_first_command():
    command = blocks("README.md", "sh")[0].partition("\n")[0]
    done = subprocess.run(command, **shell(ROOT), capture_output=True, check=True)
    assert done.stdout == blocks("README.md", "text")[0]


def test_the_tour(tmp_path):
    follow(steps("README.md"), tmp_path)
    assert (tmp_path / "man.lark").stat().st_size and (tmp_path / "man.html").stat().st_size


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        text = (page.parent / path if path else page).read_text("utf-8", "replace")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, f"{path}#{anchor}"
