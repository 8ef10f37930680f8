"""What calls return. The binding fills in the tuples by position."""

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._inputs import numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Retrieval(NamedTuple):
    """All but `familiarity`, which is the cue's own, describe the last step."""

    state: NDArray[np.floating]
    nearest: int
    converged: bool
    steps: int
    support: float  # the effective number of traces
    familiarity: float
    beta: float
    energy: float | None
    strongest: tuple[tuple[int, float], ...]  # up to five ids, each with its share


class Retrievals(NamedTuple):
    """A row for each cue. One that failed has NaN, a `nearest` of -1, and its cause in `errors`."""

    states: NDArray[np.floating]
    nearest: NDArray[np.int64]
    converged: NDArray[np.bool_]
    steps: NDArray[np.int64]
    support: NDArray[np.float32]
    familiarity: NDArray[np.float32]
    beta: NDArray[np.float32]
    energy: NDArray[np.float32]
    errors: dict[int, str]


class Decision(NamedTuple):
    label: int
    probabilities: NDArray[np.float32]
    nearest: int
    support: float
    familiarity: float
    beta: float


class Memorized(NamedTuple):
    trace: bytes
    cells: int  # that it keeps
    surprise: float  # of the whole image, in bits


class Episode(NamedTuple):
    id: int
    time: int  # unless it was given, in microseconds since 1970
    tag: int | None
    cells: int
    trace_bytes: int


class Candidate(NamedTuple):
    episode: Episode
    similarity: float


class Recognition(NamedTuple):
    familiar: bool
    familiarity: float
    best: tuple[Candidate, ...]  # up to five

    @property
    def id(self) -> int | None:
        """Of the best episode, familiar or not; None if there was nothing to search."""
        return self.best[0].episode.id if self.best else None


class Remembered(NamedTuple):
    stored: Episode | None  # None if `only_novel` turned it down
    evicted: Episode | None
    recognition: Recognition | None  # with `only_novel`
    surprise: float

    @property
    def id(self) -> int | None:
        return self.stored.id if self.stored else None


class Vote(NamedTuple):
    tag: int
    probabilities: dict[int, float]


class Level(NamedTuple):
    """A range of beta over which the cues keep one grouping."""

    beta_from: float
    beta_to: float
    groups: NDArray[np.int64]  # for each cue, numbered by first appearance
    parents: NDArray[np.int64] | None  # for each group, its group in the level before
    prototypes: NDArray[np.float64] | None  # of main levels, and of those that match labels best
    nmi: dict[str, float]  # with each set of labels

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A sweep of beta. It prints as `ecphor hierarchy` does, and `report` is that one's JSON."""

    report: dict[str, Any] = field(repr=False)
    text: str
    traces: NDArray[np.floating] | None = field(repr=False)
    cues: NDArray[np.floating] | None = field(repr=False)

    @classmethod
    def parse(cls, report: bytes, text: bytes, *vectors: Any) -> "Hierarchy":
        traces, cues = (None if x is None else numbers(x, "vectors").copy() for x in vectors)
        return cls(json.loads(report), text.decode(errors="replace"), traces, cues)

    def __str__(self) -> str:
        return self.text.rstrip()

    @property
    def levels(self) -> list[Level]:
        """Coarsest first."""
        return [level_of(each) for each in self.report["levels"]]

    @property
    def main_levels(self) -> list[Level]:
        """The first, the last, and the few between them that last longest."""
        return [level_of(each) for each in self.report["levels"] if each["main"]]

    @property
    def ids(self) -> NDArray[np.int64]:
        """What each entry of a level's `groups` stands for: a store's episode, or else a row."""
        return np.array(self.report.get("ids", range(len(self.report["levels"][0]["groups"]))))

    def best_level(self, labels: str = "labels") -> Level:
        """The one that agrees best with the set of labels of this name."""
        best = {each["name"]: each["best_level"] for each in self.report.get("labels", [])}
        return level_of(self.report["levels"][best[labels]])

    def figure(self) -> "Figure":
        """Stable points by beta, the traces' cosines, and MDS. It needs the extra `plot`."""
        from .plot.figure import draw
        from .plot.sweeps import Sweep

        return draw([Sweep(self.report, self.traces, self.cues)])


def level_of(level: dict[str, Any]) -> Level:
    parents, prototypes = (
        np.array(level[key]) if key in level else None for key in ("parents", "prototypes")
    )
    groups, nmi = np.array(level["groups"]), level.get("nmi", {})
    return Level(level["beta_from"], level["beta_to"], groups, parents, prototypes, nmi)
