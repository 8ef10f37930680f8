"""Results as Markdown."""

from collections.abc import Iterable
from math import inf, isnan

from race import Must, Result, Trials


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    rows = [f"| {' | '.join(cells)} |" for cells in (header, *lines)]
    return "\n".join([rows[0], "|---" * len(header) + "|", *rows[1:]])


def figure(value: float) -> str:
    """To three digits."""
    if isnan(value):
        return "?"
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.{0 if rounded >= 100 else 1 if rounded >= 10 else 2}f}"


def micros(seconds: float) -> str:
    return figure(1e6 * seconds)


def demand(must: Must) -> str:
    ratio = [f"{must.ratio:g}x"] if must.ratio else []
    share = [f"{must.share:.0%}"] if must.share else []
    return " or ".join(ratio + share) + (f", {must.memory:g}x in memory" if must.memory else "")


def holds(result: Result, must: Must) -> bool:
    if not result.right:
        return False
    fast = must.ratio and result.peers[0].ratio >= must.ratio
    full = must.share and result.limit and result.limit[2] >= must.share
    least = min(each.memory for each in result.peers)
    return bool(fast or full) and (not must.memory or least >= must.memory * result.ours[0].memory)


def line(result: Result) -> list[str]:
    ours, must, remarks = result.ours[0], result.row.must, list(result.remarks)
    cells = [result.row.name, micros(ours.median), micros(ours.p99)]
    verdict = [demand(must), "yes" if holds(result, must) else "**no**"] if must else ["", ""]
    if not result.peers:
        return [*cells, "none", "", "", "", *verdict, "", "", "; ".join(remarks)]
    peer = result.peers[0]
    if result.limit:
        name, rate, share = result.limit
        unit = "GB/s" if "read" in name else "G/s"
        remarks.insert(0, f"{share:.0%} of {name} ({figure(rate / 1e9)} {unit})")
    for other in result.ours[1:]:
        remarks.append(
            f"{other.name} package: {micros(other.median)} us, {peer.ratio / other.ratio:.2f}x"
        )
    if not peer.held and (held := next((each for each in result.peers if each.held), None)):
        remarks.append(f"this peer is not held to AVX2; {held.ratio:.2f}x {held.name}, which is")
    return [
        *cells,
        *(peer.name, micros(peer.median), micros(peer.p99), f"{peer.ratio:.2f}", *verdict),
        f"{peer.error:.1%}" if peer.error >= 0.001 else f"{peer.error:.1g}",
        f"{figure(ours.memory / 1e6)} / {figure(peer.memory / 1e6)}",
        "; ".join(remarks),
    ]


def main_table(results: list[Result]) -> str:
    header = ["Work", "ecphor, us", "p99", "Fastest peer", "Peer, us", "p99", "Ratio", "Must"]
    header += ["Holds", "Outputs differ by", "Peak MB, ours / peer", "Notes"]
    return table(header, map(line, results))


def wide_table(results: list[Result]) -> str:
    """Each way of calling ecphor, with NumPy's time over its own. The worst gap comes first."""
    rivals = {"C++": "NumPy", "C": "NumPy", "Python": "NumPy", "Command line": "Script"}
    columns = ["NumPy", "C++", "C", "Python", "Script", "Command line"]

    def entry(result: Result) -> tuple[float, list[str]]:
        times = {each.name: each.median for each in result.ours + result.peers}
        ratios = {a: times[b] / times[a] for a, b in rivals.items() if a in times and b in times}
        cells = {name: micros(seconds) for name, seconds in times.items()}
        for name, ratio in ratios.items():
            cells[name] += f" ({figure(ratio)}x)"
        found = [result.row.name, *(cells.get(name, "") for name in columns)]
        return min(ratios.values(), default=inf), [*found, "; ".join(result.remarks)]

    lines = (cells for _, cells in sorted(map(entry, results)))
    key = (
        "Medians in microseconds, and how many times faster than NumPy. The command line is set "
        "beside the script: the same NumPy as a process of its own, from start to exit."
    )
    return f"{key}\n\n{table(['Work', *columns, 'Notes'], lines)}"


def trial_table(trials: Trials, names: list[str]) -> str:
    """Each peer's least time at its best setting, and then the settings that could not run."""
    best: dict[str, dict[str, float]] = {}
    failures: dict[tuple[str, str], list[str]] = {}
    for name in names:
        for setting, outcome in trials.known.get(name, {}).items():
            if isinstance(outcome, str):
                failures.setdefault((setting, outcome), []).append(name)
            else:
                times, peer = best.setdefault(name, {}), setting.split(",")[0]
                times[peer] = min(outcome, times.get(peer, outcome))
    peers = list(dict.fromkeys(peer for times in best.values() for peer in times))
    lines = (
        [name, *(micros(times[peer]) if peer in times else "" for peer in peers)]
        for name, times in best.items()
    )
    notes = [
        f"- {who} is out of {'; '.join(where)}: {why}" for (who, why), where in failures.items()
    ]
    return "\n".join([table(["Least time in the trial, us", *peers], lines), "", *notes]).rstrip()
