"""A step of retrieval, the nearest trace, and the paper's sweep."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import ecphor
import numpy as np
import plain
import torch
from ours import Bench, through_package
from race import Call, Contender, Field, Must, Row
from torch.nn import functional

BETA = 4  # so low that every trace counts, and none can be skipped
ITEM_BYTES = {"f32": 4, "f16": 2, "i8": 1}
TOLERANCES = {"f32": 1e-4, "f16": 2e-3, "i8": 3e-2}


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@lru_cache(1)
def unit_vectors(count: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Traces, and 64 cues that are noisy copies of some."""
    random = np.random.default_rng(0)
    traces = unit(random.standard_normal((count, width), np.float32))
    noise = unit(random.standard_normal((64, width), np.float32))
    return traces, unit(traces[random.integers(count, size=64)] + noise / 2)


def aligned(array: np.ndarray, order: str) -> np.ndarray:
    """A copy that starts on a cache line, as ecphor's own does."""
    room = np.empty(array.nbytes + 64, np.uint8)
    flat = room[-room.ctypes.data % 64 :][: array.nbytes].view(array.dtype)
    copy = flat.reshape(array.shape) if order == "rows" else flat.reshape(array.shape[::-1]).T
    copy[...] = array
    return copy


def numpy_step(traces: np.ndarray, cues: np.ndarray, order: str) -> Call:
    """With no temporary array. Between unit vectors no score can overflow, so none is shifted."""
    matrix, beta = aligned(traces, order), np.float32(BETA)
    cue = cues[0] if len(cues) == 1 else cues
    weights = np.empty((*cue.shape[:-1], len(traces)), np.float32)
    scaled, state, across = np.empty_like(cue), np.empty_like(cue), matrix.T
    ones = np.ones(len(traces) if len(cues) == 1 else (len(traces), 1), np.float32)

    def step() -> np.ndarray:
        np.multiply(cue, beta, scaled).dot(across, weights)
        np.exp(weights, weights).dot(matrix, state)
        return np.divide(state, weights.dot(ones), state)

    return Call(step)


def torch_step(traces: np.ndarray, cues: np.ndarray, setting: str) -> Call:
    matrix, cue = torch.tensor(traces), torch.tensor(cues)
    if setting == "fused attention":
        keys = matrix[None, None]
        attend = functional.scaled_dot_product_attention
        return Call(partial(attend, cue[None, None], keys, keys, scale=BETA))
    return Call(lambda: functional.linear(cue * BETA, matrix).softmax(1) @ matrix)


def step(bench: Bench, count: int, width: int, storage: str, batch: int = 1) -> Field:
    traces, cues = unit_vectors(count, width)
    cues = cues[:batch]
    states = np.empty_like(cues)
    spec = {"traces": traces, "width": width, "cues": cues, "states": states, "storage": storage}
    peers = [
        Contender("NumPy", order, partial(numpy_step, traces, cues, order))
        for order in ("rows", "columns")
    ] + [
        Contender("PyTorch", setting, partial(torch_step, traces, cues, setting))
        for setting in ("matrix products", "fused attention")
    ]
    gauge = bench.bandwidth(traces.size * ITEM_BYTES[storage])
    if batch > 1:
        gauge = bench.peak("int8" if storage == "i8" else "float", 2 * batch * traces.size)

    def in_python() -> Callable[[], object]:
        memory = ecphor.Memory.of(traces, threads=bench.threads)
        return partial(memory.retrieve, cues[0], beta=BETA, steps=1)

    ours = [bench.ecphor("step", states, beta=BETA, **spec)]
    if count < 1000 and storage == "f32":  # elsewhere the package's own time is lost in the noise
        ours.append(through_package(in_python, lambda found: found.state))
    return Field(ours, peers, tolerance=TOLERANCES[storage], gauge=gauge)


def nearest(bench: Bench, count: int, width: int, storage: str) -> Field:
    """FAISS's fast scan is approximate, so it runs beside int8 traces."""
    traces, cues = unit_vectors(count, width)
    cue, state = cues[:1], np.empty(width, np.float32)

    def faiss_search(kind: str) -> Call:
        import faiss

        faiss.omp_set_num_threads(torch.get_num_threads())
        file = bench.cache / f"{count}x{width}-{kind}.faiss"
        if file.exists():
            index = faiss.read_index(str(file))
        else:
            index = faiss.index_factory(width, kind, faiss.METRIC_INNER_PRODUCT)
            index.train(traces[:1000])
            index.add(traces)
            if kind != "Flat":
                faiss.write_index(index, str(file))
        return Call(lambda: traces[index.search(cue, 1)[1][0, 0]])

    def numpy_search() -> Call:
        matrix = aligned(traces, "rows")
        return Call(lambda: matrix[matrix.dot(cue[0]).argmax()])

    peers = [
        Contender("NumPy", "", numpy_search),
        Contender("FAISS", "flat", partial(faiss_search, "Flat")),
    ]
    if storage == "i8":
        kind = f"PQ{width}x4fs"
        peers.append(Contender("FAISS", "fast scan, 4 bits a feature", partial(faiss_search, kind)))
    spec = {"traces": traces, "width": width, "cues": cue, "states": state, "storage": storage}
    gauge = bench.bandwidth(traces.size * ITEM_BYTES[storage])
    ours = bench.ecphor("step", state, **spec)
    return Field([ours], peers, tolerance=TOLERANCES[storage], gauge=gauge)


def clusters(items: int, copies: int) -> tuple[np.ndarray, np.ndarray]:
    """Ralston & Sloutsky's items in 3 and 6 clusters, and traces with the noise of kappa 200."""
    index = np.arange(items)
    levels = ((15, 3), (5, 6), (5, items))
    similarity = sum(w * np.equal.outer(*[index * n // items] * 2) for w, n in levels)
    seeds = unit(np.linalg.cholesky(similarity)).astype(np.float32)
    noise = np.random.default_rng(0).standard_normal((items * copies, items), np.float32)
    return unit(seeds.repeat(copies, 0) + noise * np.float32((60 / items / 200) ** 0.5)), seeds


def other_groupings(found: np.ndarray, ours: np.ndarray) -> float:
    """The share of the betas at which they differ."""
    return float(np.mean((found != ours).any(1)))


def sweep(bench: Bench) -> Field:
    items = 60
    traces, cues = clusters(items, 10)
    betas = np.geomspace(1, 100, 50, dtype=np.float32)
    groups = np.empty((len(betas), items), np.uint32)

    def judge(ours: np.ndarray) -> tuple[str, bool]:
        exact = plain.sweep(traces.astype(float), cues.astype(float), betas.astype(float), 1e-12)
        wrong = round(len(betas) * other_groupings(ours, exact))
        return f"float64 groups otherwise at {wrong} of {len(betas)} betas", wrong == 0

    def peer(name: str, least: float, together: bool) -> Contender:
        run = partial(plain.sweep, traces, cues, betas, least, together=together)
        return Contender("NumPy", f"{name}, to a step of {least:g}", lambda: Call(run))

    peers = [
        peer(name, least, together)
        for name, together in (("cues batched", False), ("cues and betas batched", True))
        for least in (1e-5, 1e-6)
    ]
    spec = {"traces": traces, "width": items, "cues": cues, "betas": betas, "groups": groups}
    return Field([bench.ecphor("sweep", groups, **spec)], peers, other_groupings, 0, judge=judge)


def rows(bench: Bench) -> Iterator[Row]:
    for count, width in ((600, 60), (600, 300)):
        build = partial(step, bench, count, width, "f32")
        yield Row(f"step, {count:,} x {width}, f32", build, Must(2))
    for count, width in ((10_000, 128), (100_000, 256)):
        size = f"{count:,} x {width}"
        for storage, must in (("f32", Must(share=0.9)), ("f16", Must(2)), ("i8", Must(4))):
            yield Row(f"step, {size}, {storage}", partial(step, bench, count, width, storage), must)
    for storage, ratio in (("f32", 1.3), ("i8", 3)):
        build = partial(step, bench, count, width, storage, 64)
        yield Row(f"64 cues, {size}, {storage}", build, Must(ratio))
    for storage in ("f32", "i8"):
        yield Row(f"nearest, {size}, {storage}", partial(nearest, bench, count, width, storage))
    yield Row("the paper's sweep", partial(sweep, bench), Must(8))
