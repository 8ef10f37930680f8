"""Searching a store, and storing for a long time."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from time import process_time
from timeit import repeat

import numpy as np
from race import Call, Contender, Field, Must, Row, share_unequal, start
from subjects import Subject, blotches

STORES = 1_000_000
CAPACITY = 10_000
BATCH = 1_000


def search(subject: Subject, count: int, keep: int) -> Field:
    """Both sides have the cue already encoded, and must find the episode that it shows."""
    images, wanted = blotches(count, subject.model.shape), count // 3
    codes, found = np.empty((count, subject.model.shape.cells), np.int16), np.empty(1, np.uint64)
    spec = {"model": subject.file, "capacity": count, "keep": keep, "cue": images[wanted]}
    ours = subject.bench.job("store", found, images=images, codes=codes, found=found, **spec)

    def product() -> Call:
        latents = subject.model.codebook.numpy()[codes].reshape(count, -1)
        cue, halves = latents[wanted].copy(), np.einsum("ij,ij->i", latents, latents) / 2
        return Call(lambda: (latents.dot(cue) - halves).argmax())

    # An empty store of the same capacity takes as much memory.
    size = Contender("", "", partial(subject.bench.job, "churn", found, count=0, **spec))
    ours.memory = lambda: start(size).memory
    peer = Contender("NumPy", "float latents", product)
    return Field([Contender("C++", "", lambda: ours)], [peer], share_unequal, 0, items=count)


def rows(subjects: dict[str, Subject]) -> Iterator[Row]:
    for count in (1_000, 10_000, 100_000):
        build = partial(search, subjects["digits"], count, 20)
        yield Row(f"search {count:,} digits", build, Must(20) if count == 100_000 else None)
    for count in (500, 10_000):
        yield Row(f"search {count:,} camera", partial(search, subjects["camera"], count, 192))


def long_life(subject: Subject) -> str:
    spec = {"model": subject.file, "capacity": CAPACITY, "keep": 20, "cue": subject.images[0]}
    job = subject.bench.job("churn", np.empty(0), count=BATCH, **spec)
    times = [
        1e6 * each / BATCH
        for each in repeat(job.run, timer=process_time, number=1, repeat=STORES // BATCH)
    ]
    job.output()
    first, last = median(times[: len(times) // 10]), median(times[-len(times) // 10 :])
    return (
        f"Over {STORES:,} stores of an encoded `{subject.name}` frame into {CAPACITY:,} places in "
        f"RAM, evicting the oldest, a store takes {first:.2f} us in the first tenth and {last:.2f} "
        f"us in the last (processor time; medians of runs of {BATCH:,})."
    )
