"""How contenders are checked, tried and timed."""

import ctypes
import gc
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

TURN = 0.04  # seconds, for each contender in each round
TRIAL = 0.06  # seconds, for each setting
NEAR = 1.3  # a setting whose trial was within this factor of the best one runs in the race
FAR = 2.5  # and so does each peer's best setting, within this
LOADED: set[str] = set()  # the peers that have run


@dataclass
class Call:
    run: Callable[[], Any]
    result: Callable[[], np.ndarray] | None = None  # runs it too, if `run` returns no array
    memory: Callable[[], float] | None = None  # if the work is in another process

    def output(self) -> np.ndarray:
        return np.array((self.result or self.run)())


@dataclass
class Contender:
    peer: str
    setting: str
    make: Callable[[], Call]
    held: bool = True  # to the instruction set that ecphor was asked to use
    lone: bool = False  # on one thread, though it may have more

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.peer, self.setting, "one thread" * self.lone)))

    @contextmanager
    def threads(self) -> Iterator[None]:
        """Within this, PyTorch's number of threads is the contender's."""
        if not self.lone:
            yield
            return
        allowed = torch.get_num_threads()
        with threadpool_limits(1):
            torch.set_num_threads(1)
            try:
                yield
            finally:
                torch.set_num_threads(allowed)


def relative_error(found: np.ndarray, ours: np.ndarray) -> float:
    found, ours = (each.astype(np.float64).ravel() for each in (found, ours))
    return float(np.linalg.norm(found - ours) / np.linalg.norm(ours))


def share_unequal(found: np.ndarray, ours: np.ndarray) -> float:
    return float(np.mean(found.ravel() != ours.ravel()))


@dataclass
class Gauge:
    """The machine's limit, and how much of that kind of work a row holds."""

    name: str
    work: float
    loops: list[Callable[[], Call]]  # each results in the work that it did; the best round counts


@dataclass
class Field:
    """The contenders in one row of a table. The first of `ours` is the one that counts."""

    ours: list[Contender]
    peers: list[Contender]
    error: Callable[[np.ndarray, np.ndarray], float] = relative_error
    tolerance: float = 1e-4
    gauge: Gauge | None = None
    # Given ecphor's result: a remark, and whether it is right.
    judge: Callable[[np.ndarray], tuple[str, bool]] | None = None
    items: int = 0  # if the time for each is of interest


@dataclass
class Must:
    """It holds if the ratio or the share is reached, and the memory's ratio too."""

    ratio: float | None = None
    share: float | None = None
    memory: float | None = None


@dataclass
class Row:
    name: str
    build: Callable[[], Field]
    must: Must | None = None


@dataclass
class Runner:
    contender: Contender
    call: Call
    memory: float
    output: np.ndarray
    rounds: list[list[float]] = field(default_factory=list)

    @property
    def median(self) -> float:
        return median(map(median, self.rounds))

    @property
    def p99(self) -> float:
        return float(np.percentile(np.concatenate(self.rounds), 99, method="higher"))

    def ratio_to(self, other: "Runner") -> float:
        """Round by round, so that a noisy spell falls on both."""
        return median(median(a) / median(b) for a, b in zip(self.rounds, other.rounds, strict=True))


def resident(name: str) -> float:
    found = re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(found[1]) if found else np.nan


def start(contender: Contender) -> Runner:
    """Its memory is the growth in this process's peak, over setting up and one call."""
    if contender.peer not in LOADED and contender.setting:
        LOADED.add(contender.peer)
        contender.make().run()  # so that importing the peer is not counted
    before = np.nan
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = resident("VmRSS")
    call = contender.make()
    output = call.output()
    if call.memory:
        return Runner(contender, call, call.memory(), output)
    return Runner(
        contender, call, before if np.isnan(before) else resident("VmHWM") - before, output
    )


def start_unweighed(contender: Contender) -> Runner:
    call = contender.make()
    return Runner(contender, call, np.nan, call.output())


def turn(run: Callable[[], Any], seconds: float) -> list[float]:
    """Each call's time, less the first's if there are more: that one refills the caches."""
    times, clock = [], time.perf_counter
    end = (after := clock()) + seconds
    while after < end:
        before = clock()
        run()
        after = clock()
        times.append(after - before)
    return times[1:] or times


class Trials:
    """Each setting's least time in a short trial, or why it could not run. Kept between runs."""

    def __init__(self, file: Path, *, afresh: bool) -> None:
        self.file = file
        self.known: dict[str, dict[str, float | str]] = {}
        if file.exists() and not afresh:
            self.known = json.loads(file.read_text())

    def of(self, name: str, entrants: Field) -> list[tuple[float, Contender]]:
        """Those that run and agree with ecphor, fastest first."""
        known = self.known.setdefault(name, {})
        peers = list(entrants.peers)
        if torch.get_num_threads() > 1:  # threads can slow small work down
            peers += [replace(each, lone=True) for each in entrants.peers]
        if untried := [each for each in peers if each.name not in known]:
            ours = entrants.ours[0].make().output()
            for each in untried:
                print(f"  trying {each.name}", file=sys.stderr, flush=True)
                with each.threads():
                    known[each.name] = self.attempt(each, entrants, ours)
            self.file.write_text(json.dumps(self.known, indent=1))
        pairs = [(t, each) for each in peers if isinstance(t := known[each.name], float)]
        return sorted(pairs, key=lambda pair: pair[0])

    @staticmethod
    def attempt(contender: Contender, entrants: Field, ours: np.ndarray) -> float | str:
        try:
            call = contender.make()
            error = entrants.error(call.output(), ours)
            call.run()
        except Exception as failure:
            return f"{type(failure).__name__}: {str(failure).strip().partition(chr(10))[0]}"
        if not error <= entrants.tolerance:
            return f"its output differs from ecphor's by {error:.2g}"
        return min(min(turn(call.run, TRIAL / 3)) for _ in range(3))

    def finalists(self, name: str, entrants: Field) -> list[Contender]:
        ranked = self.of(name, entrants)
        chosen: list[Contender] = []
        for seconds, each in ranked:
            limit = NEAR if any(other.peer == each.peer for other in chosen) else FAR
            first_held = each.held and not any(other.held for other in chosen)
            if seconds <= limit * ranked[0][0] or first_held:
                chosen.append(each)
        return chosen


@dataclass
class Time:
    name: str
    median: float
    p99: float
    ratio: float  # to the first of ecphor's
    memory: float
    error: float
    held: bool


@dataclass
class Result:
    row: Row
    ours: list[Time]
    peers: list[Time]  # fastest first
    right: bool
    remarks: list[str]
    limit: tuple[str, float, float] | None  # its name, its rate, and ecphor's share of it


def race(row: Row, trials: Trials | None, rounds: int, pause: float) -> Result:
    """The contenders take turns. `pause` lets one's idle threads stop spinning before the next.

    With no trials, every peer runs, and no memory is measured.
    """
    entrants = row.build()

    def begin(contender: Contender) -> Runner:
        with contender.threads():
            return start(contender) if trials else start_unweighed(contender)

    peers = list(map(begin, trials.finalists(row.name, entrants) if trials else entrants.peers))
    ours = list(map(begin, entrants.ours))
    gauge = entrants.gauge
    loops = [start(Contender("", "", make)) for make in (gauge.loops if gauge else [])]
    gc.disable()
    for _ in range(rounds):
        for runner in ours + peers + loops:
            with runner.contender.threads():
                runner.rounds.append(turn(runner.call.run, TURN))
            time.sleep(pause)
    gc.enable()

    def summary(runner: Runner) -> Time:
        who, error = runner.contender, entrants.error(runner.output, ours[0].output)
        ratio = runner.ratio_to(ours[0])
        return Time(who.name, runner.median, runner.p99, ratio, runner.memory, error, who.held)

    times = [summary(each) for each in ours], sorted(map(summary, peers), key=lambda t: t.ratio)
    remark, right = entrants.judge(ours[0].output) if entrants.judge else ("", True)
    remarks = [remark] if remark else []
    wrong = [each for each in times[0] + times[1] if not each.error <= entrants.tolerance]
    if wrong or (entrants.peers and not peers):
        remarks += [f"**{each.name} differs by {each.error:.2g}**" for each in wrong]
        right = False
    if entrants.items:
        remarks.append(f"{1e9 * ours[0].median / entrants.items:.1f} ns each")
    limit = None
    rates = [float(each.output[0]) / median(times) for each in loops for times in each.rounds]
    if gauge and (rate := max(rates)):
        limit = (gauge.name, rate, gauge.work / ours[0].median / rate)
        if limit[2] > 1.1:
            remarks.append(f"the machine was too busy to measure its {gauge.name}")
            limit = None
    return Result(row, *times, right, remarks, limit)
