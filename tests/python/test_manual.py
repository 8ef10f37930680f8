"""The manual's C++ and shell samples. Those with a file's name on the fence are tools/checks'."""

import argparse
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ecphor import program
from PIL import Image

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]
# These are the checks themselves, or what those run to set themselves up.
SETUP = ("tools/dev ", "pip install ", "meson setup ", "ninja ", "sudo apt ", "python3 -m venv ")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        words
        for line in lines
        if not line.startswith(SETUP) and (words := shlex.split(line, comments=True))
    ]


def test_every_cpp_sample_compiles(tmp_path):
    includes, functions = ['#include "sample_context.hpp"\n'], []
    for block in (block for page in PAGES for block in blocks(page, "cpp")):
        includes += re.findall(r"^#include.*\n", block, re.M)
        body = re.sub(r"^#include.*\n", "", block, flags=re.M)
        functions.append(f"auto sample{len(functions)}() {{\n{body}}}\n")
    assert len(functions) >= 8
    (tmp_path / "samples.cpp").write_text("".join(includes + functions))
    program.run("embed", "digits", "-o", tmp_path / "digits.h")
    folders = [f"-I{each}" for each in (ROOT / "include", Path(__file__).parent, tmp_path)]
    flags = ["-std=c++20", "-fopenmp", "-fsyntax-only", "-Werror=unused-result"]
    subprocess.run(["c++", *flags, *folders, tmp_path / "samples.cpp"], check=True)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Made-up files, under the names that the manual uses."""
    folder, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    for name in ("frames", "second-lap", "elsewhere"):
        (folder / name).mkdir()
        for index in range(3):
            frame = Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)).resize((320, 240))
            frame.save(folder / name / f"{index}.png")
    frame.save(folder / "photo.jpg")

    def table(names, **columns):
        columns = {"x": rng.random(12), "y": rng.random(12), **columns}
        rows = [columns, *zip(*columns.values(), strict=True)]
        for name in names.split():
            (folder / f"{name}.csv").write_text(
                "".join(",".join(map(str, row)) + "\n" for row in rows)
            )

    kinds = "ab" * 6
    table("vectors traces cues")
    table("train test", object=kinds)
    table("items", category=kinds)
    table("counts", category=kinds, n_a=[7, 2] * 6, n_b=[3, 8] * 6)
    table("trials", category=kinds, choice="abba" * 3, id="p" * 6 + "q" * 6)

    lists = [
        words[words.index("--words") + 1]
        for page in PAGES
        for words in commands(page)
        if "--words" in words
    ]
    vectors = {word: rng.standard_normal(8, np.float32) for word in ",".join(lists).split(",")}
    text = "".join(f"{word} {' '.join(map(str, each))}\n" for word, each in vectors.items())
    (folder / "glove.6B.50d.txt").write_text(text)
    (folder / "glove.6B.300d.txt").write_text(text)
    (folder / "GoogleNews-vectors-negative300.bin").write_bytes(
        b"%d 8\n" % len(vectors)
        + b"".join(f"{word} ".encode() + each.tobytes() for word, each in vectors.items())
    )
    (folder / "table1.tsv").write_text(
        "word\thigh\tlow\n"
        + "".join(f"{word}\th{i // 4}\tl{i // 2}\n" for i, word in enumerate(list(vectors)[:8]))
    )
    (folder / "runs/workshop").mkdir(parents=True)
    shutil.copy(ROOT / "models/camera.ecm", folder / "runs/workshop/workshop.ecm")
    shutil.copy(folder / "photo.jpg", folder / "frame.jpg")
    return folder


def run_module(module, arguments, monkeypatch):
    """Training and the studies take hours, so theirs end once their flags have been accepted."""
    parse = argparse.ArgumentParser.parse_args

    def parse_only(*given):
        parse(*given)
        raise SystemExit(0)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", [module, *arguments])
        patch.delitem(sys.modules, f"{module}.__main__", raising=False)
        if module != "ecphor.plot":
            patch.setattr(argparse.ArgumentParser, "parse_args", parse_only)
        try:
            runpy.run_module(module, run_name="__main__")
        except SystemExit as end:
            assert not end.code, arguments


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: str(page.relative_to(ROOT))
)
def test_every_shell_sample_runs(page, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    for words in commands(page):
        if "--device" in words and not Path("/etc/OpenCL/vendors/pocl.icd").exists():
            pytest.skip("no OpenCL device")
        if Path(words[0]).name == "ecphor":
            program.run(*words[1:])
        else:
            module, *arguments = (word for word in words[words.index("-m") + 1 :] if word != "--")
            run_module(module, arguments, monkeypatch)
