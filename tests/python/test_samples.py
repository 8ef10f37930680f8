"""The manual's Python, and the modeller's example."""

import re
import runpy
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^ *```(?:python|py)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_SAMPLES = [page for page in PAGES if BLOCK.search(page.read_text())]


def test_the_manual_has_samples():
    assert ROOT / "docs/python.md" in WITH_SAMPLES


@pytest.mark.parametrize("page", WITH_SAMPLES, ids=lambda page: page.name)
def test_a_pages_samples_run_in_order_and_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    """A call of `print` may end in `# ->` and the line that it prints."""
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        lines_before = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_before + dedent(block[1]), page, "exec"), names)
        printed = capsys.readouterr().out.splitlines()
        for promised in re.findall(r"^ *print\(.*\)  # -> (.*)", block[1], re.MULTILINE):
            assert promised in printed


def run_example(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["hierarchy.py", *map(str, arguments)])
    return runpy.run_path(str(ROOT / "examples/modeller/hierarchy.py"), run_name="__main__")


def test_the_example_finds_domains_and_kinds_and_draws_them(tmp_path, monkeypatch, capsys):
    tree = run_example(monkeypatch, tmp_path / "tree.png")["tree"]
    assert [x.groups.tolist() for x in tree.main_levels] == [
        (np.arange(24) // size).tolist() for size in (24, 8, 4, 1)
    ]
    assert "oak, elm, pine, birch" in capsys.readouterr().out
    assert np.array(Image.open(tmp_path / "tree.png")).std() > 20


def test_the_example_reads_a_file_of_embeddings(tmp_path, monkeypatch, capsys):
    (file := tmp_path / "words.vec").write_text(
        "5 3\ndog 1 0.1 0\nthe 1 1 1\noak 0 1 0.1\ncat 1 0 0.1\nelm 0.1 1 0\n"
    )
    run_example(monkeypatch, tmp_path / "tree.svg", file, "dog", "cat", "oak", "elm")
    assert "- dog, cat\n" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="lacks yew"):
        run_example(monkeypatch, tmp_path / "tree.svg", file, "dog", "yew")
