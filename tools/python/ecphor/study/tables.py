"""The study's results as Markdown."""

from collections.abc import Iterator, Sequence

from ..train.attention import STRATEGIES
from ..train.maps import WATCHED
from .experiment import COMPLETIONS, DEFAULT_ATTENTION, Row
from .measures import Estimate

MEASURES = {"error": "Error (%)", "psnr": "PSNR (dB)", "prototypicality": "Prototypicality"}


def show(estimate: Estimate | None) -> str:
    """The mean, and half the width of its interval."""
    if estimate is None:
        return "-"
    margin = (estimate["high"] - estimate["low"]) / 2
    places = 3 if margin < 0.01 else 2
    return f"{estimate['mean']:.{places}f} ± {margin:.{places}f}"


def table(title: str, head: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [head, ["---"] * len(head), *rows]]
    return "\n".join([f"### {title}", "", *lines, ""])


def trial_tables(results: Row, trial: Row) -> Iterator[str]:
    completion, keeps, focus = results["completion"], results["keeps"], results["focus"]
    found = {(row["attention"], row["completion"], row["keep"]): row for row in trial["recalled"]}
    head = [f"{keep} cells, {found['random', completion, keep]['bytes']} bytes" for keep in keeps]
    for measure, title in MEASURES.items():
        rows = [[a, *(show(found[a, completion, k][measure]) for k in keeps)] for a in STRATEGIES]
        yield table(title, ["Attention", *head], rows)

    def compare(title: str, cases: dict[str, Row]) -> str:
        rows = [[name, *(show(row.get(each)) for each in MEASURES)] for name, row in cases.items()]
        return table(title, ["", *MEASURES.values()], rows)

    whole = found[DEFAULT_ATTENTION, completion, results["cells"]]
    yield compare("Limits", {"originals": trial["originals"] | {"psnr": None}, "all cells": whole})
    gains = {a: found[a, completion, focus]["minus_random"] for a in STRATEGIES if a != "random"}
    yield compare(f"Difference from random attention, {focus} cells", gains)
    setting = f"{DEFAULT_ATTENTION}, {focus} cells"
    completions = {each: found[DEFAULT_ATTENTION, each, focus] for each in COMPLETIONS}
    yield compare(f"Completions: {setting}", completions)
    yield compare(f"int8 against float: {setting}", trial["quantization"])

    rows = [
        [row["bytes"], *map(show, row["psnr"].values()), show(row["images_won"])]
        for row in trial["codecs"]
    ]
    head = ["Bytes", *trial["codecs"][0]["psnr"], "Images won (%)"]
    yield table("PSNR (dB) against JPEG and WebP", head, rows)


def markdown(results: Row) -> str:
    parts = [f"# {results['model']}, {results['completion']} completion\n"]
    parts.append("Means, with half the width of their 95% confidence intervals.\n")
    for name, trial in results["trials"].items():
        parts += [f"## {trial['images']} {name}\n", *trial_tables(results, trial)]
    if results["sharpening"]:
        rows = [[row["step"], *(show(row[a]) for a in WATCHED)] for row in results["sharpening"]]
        parts += ["## Training\n", table("Edges in the kept cells (%)", ["Step", *WATCHED], rows)]
    return "\n".join(parts)
