"""What a call from Python costs, on memories so small that their own work is next to none."""

import timeit
from collections.abc import Callable

import ecphor
import numpy as np

CALLS = 20_000
ROUNDS = 15


def microseconds(call: Callable[[], object]) -> float:
    """The fastest round, which is the one that other programs disturbed least."""
    return min(timeit.repeat(call, number=CALLS, repeat=ROUNDS)) / CALLS * 1e6


def main() -> None:
    traces = np.eye(2, 16, dtype=np.float32)
    single, double = traces[0], traces[0].astype(np.float64)
    memory, classifier = ecphor.Memory.of(traces, [0, 1]), ecphor.Classifier.of(traces, [0, 1])
    batch = np.tile(single, (CALLS, 1))
    work = min(timeit.repeat(lambda: memory.retrieve_each(batch, steps=1), number=1, repeat=ROUNDS))
    print(f"{'a step inside a batch, with no call':36}{work / CALLS * 1e6:6.2f} us")
    calls: dict[str, Callable[[], object]] = {
        "retrieve, one step": lambda: memory.retrieve(single, steps=1),
        "retrieve, one step, float64": lambda: memory.retrieve(double, steps=1),
        "retrieve, one step, four keywords": lambda: memory.retrieve(
            single, steps=1, beta=2.0, similarity="dot", reproducible=True
        ),
        "classify": lambda: memory.classify(single),
        "overwrite": lambda: memory.overwrite(0, single, 0),
        "Classifier.predict": lambda: classifier.predict(single),
    }
    for name, call in calls.items():
        print(f"{name:36}{microseconds(call):6.2f} us")


if __name__ == "__main__":
    main()
