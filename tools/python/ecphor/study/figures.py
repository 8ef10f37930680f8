"""The study's plots, drawn from its results. Bands are 95% confidence intervals."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..train.attention import STRATEGIES
from ..train.maps import WATCHED
from .experiment import Row
from .measures import Estimate

MASKING_PLOTS = {
    "figure-1": ("error", "Classification error (%)"),
    "psnr": ("psnr", "PSNR (dB)"),
    "prototypicality": ("prototypicality", "Prototypicality"),
}


def curve(axes: Axes, points: Mapping[float, Estimate | None], label: str, colour: int) -> None:
    known = sorted((x, each) for x, each in points.items() if each)
    if known:
        xs = [x for x, _ in known]
        axes.plot(xs, [each["mean"] for _, each in known], f"C{colour}.-", label=label)
        low, high = [each["low"] for _, each in known], [each["high"] for _, each in known]
        axes.fill_between(xs, low, high, color=f"C{colour}", alpha=0.25, linewidth=0)


def panels(titles: list[str], x_label: str, y_label: str) -> tuple[Figure, list[Axes]]:
    figure = Figure((1 + 4 * len(titles), 3.6), layout="constrained")
    row = list(figure.subplots(1, len(titles), sharey=True, squeeze=False)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.set(title=title, xlabel=x_label)
        axes.grid(alpha=0.3)
    row[0].set_ylabel(y_label)
    return figure, row


def by_masking(results: Row, measure: str, label: str) -> Figure:
    figure, row = panels(list(results["trials"]), "Cells hidden (%)", label)
    for axes, trial in zip(row, results["trials"].values(), strict=True):
        for colour, attention in enumerate(STRATEGIES):
            points = {
                100 - 100 * each["keep"] / results["cells"]: each[measure]
                for each in trial["recalled"]
                if (each["attention"], each["completion"]) == (attention, results["completion"])
                and each["keep"] in results["keeps"]
            }
            curve(axes, points, attention, colour)
        if measure != "psnr":
            level = trial["originals"][measure]["mean"]
            axes.axhline(level, color="grey", linestyle=":", label="originals")
    return figure


def by_bytes(results: Row) -> Figure:
    figure, row = panels(list(results["trials"]), "Bytes", "PSNR (dB)")
    for axes, trial in zip(row, results["trials"].values(), strict=True):
        for colour, name in enumerate(("ecphor", "JPEG", "JPEG, shrunk", "WebP", "WebP, shrunk")):
            curve(
                axes, {each["bytes"]: each["psnr"][name] for each in trial["codecs"]}, name, colour
            )
    return figure


def by_step(rows: list[Row]) -> Figure:
    figure, (axes,) = panels(["A fifth of the cells kept"], "Training step", "Edges kept (%)")
    for attention in WATCHED:
        points = {each["step"]: each[attention] for each in rows}
        curve(axes, points, attention, STRATEGIES.index(attention))
    axes.axhline(20, color="grey", linestyle=":", label="chance")
    axes.set_xscale("symlog", linthresh=16, linscale=0.4)
    axes.set_xlim(left=0)
    return figure


def draw_figures(results: Row, folder: Path) -> None:
    figures = {name: by_masking(results, *plot) for name, plot in MASKING_PLOTS.items()}
    figures["bytes"] = by_bytes(results)
    if results["sharpening"]:
        figures["sharpening"] = by_step(results["sharpening"])
    for name, figure in figures.items():
        figure.axes[0].legend(fontsize="small")
        figure.savefig(folder / f"{name}.png")
