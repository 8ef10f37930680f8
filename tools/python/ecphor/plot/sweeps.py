"""A sweep of beta, as the command line leaves it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Sweep:
    """The JSON of `hierarchy`, and the vectors if it was written to a folder."""

    report: dict[str, Any]
    traces: Floats | None = None
    cues: Floats | None = None

    @classmethod
    def load(cls, path: Path) -> "Sweep":
        file = path / "hierarchy.json" if path.is_dir() else path
        try:
            report = json.loads(file.read_bytes())
        except ValueError:
            report = None
        if not isinstance(report, dict) or not {"levels", "sweep"} <= report.keys():
            raise ValueError(f"{file}: not the JSON of `ecphor hierarchy`")
        if not path.is_dir():
            return cls(report)
        return cls(report, *(np.load(path / f"hierarchy-{n}.npy") for n in ("traces", "cues")))

    @property
    def labels(self) -> list[dict[str, Any]]:
        return self.report.get("labels", [])

    @property
    def landmarks(self) -> list[tuple[str, dict[str, Any], NDArray[np.int64]]]:
        """The levels worth showing, each with a name and the categories that it stands for.

        With labels they are the levels that match those best; without, the longest lasting.
        """
        levels = self.report["levels"]
        if self.labels:
            return [
                (x["name"], levels[x["best_level"]], np.array(x["groups"])) for x in self.labels
            ]
        inner = [level for level in levels[1:-1] if level["main"]] or levels[-1:]
        return [(f"β {x['beta_from']:.3g}", x, np.array(x["groups"])) for x in inner[:2]]

    @property
    def categories(self) -> NDArray[np.int64]:
        """The finest of those, for each cue."""
        return max((groups for _, _, groups in self.landmarks), key=np.max)

    @property
    def order(self) -> NDArray[np.intp]:
        """The cues, with those that stay together longest side by side."""
        keys = [groups for _, _, groups in self.landmarks]
        keys += [level["groups"] for level in self.report["levels"]]
        return np.lexsort(keys[::-1])


def find_sweeps(path: Path) -> list[Sweep]:
    """One sweep, or an experiment's folder of them in the order in which they were run."""
    inner = sorted(path.glob("*/hierarchy.json"), key=lambda file: file.stat().st_mtime_ns)
    if inner and not (path / "hierarchy.json").exists():
        return [Sweep.load(file.parent) for file in inner]
    return [Sweep.load(path)]
