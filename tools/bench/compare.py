"""Time ecphor beside ONNX Runtime and NumPy on one thread. Run it with `tools/dev compare`."""

import json
import logging
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import onnx_peer
import onnxruntime
from ecphor import program
from ecphor.train.networks import Model
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

MODELS = Path(__file__).parents[2] / "models"
ROUNDS = 15
SECONDS = 0.04  # for each contender in each round

Peers = dict[str, Callable[[], None]]


def race(work: str, peers: Peers) -> None:
    """The contenders take turns, so that a noisy spell falls on all of them."""
    calls = {name: round(SECONDS / min(timeit.repeat(f, number=1))) for name, f in peers.items()}
    times: dict[str, list[float]] = {name: [] for name in ["ecphor", *peers]}
    for _ in range(ROUNDS):
        report = json.loads(program.run("bench", "--only", work, "--seconds", SECONDS, "--json"))
        times["ecphor"].append(report["results"][0]["median_us"])
        for name, peer in peers.items():
            times[name].append(1e6 * median(timeit.repeat(peer, number=1, repeat=calls[name])))
    for name in sorted(times, key=lambda name: median(times[name])):
        ratio = median(t / ours for t, ours in zip(times[name], times["ecphor"], strict=True))
        print(f"  {median(times[name]):8.1f} us {ratio:6.2f}x  {name}")


def transformer_peers(folder: Path) -> Peers:
    """Each is first checked against ecphor's own logits."""
    np.save(folder / "in.npy", np.array(Image.open(MODELS / "demo-digits.png")).reshape(2, 28, 56))
    options = ["--model", "digits", "--keep", "20,5,60", "--logits", "--out", folder]
    program.run("roundtrip", folder / "in.npy", *options)
    tokens = np.load(folder / "tokens.npy").reshape(6, -1).astype(np.int64)
    ours = np.load(folder / "logits.npy")[0, 0] / 256

    peers = {}
    logits = np.empty(ours.shape, np.float32)
    for name, file in onnx_peer.settings(Model.load(MODELS / "digits.safetensors"), tokens, folder):
        run = onnx_peer.runner(file, tokens[0], logits)
        run()
        gap = np.linalg.norm(logits - ours) / np.linalg.norm(ours)
        if gap > 0.5:
            raise ValueError(f"{name}: its logits are not those of the same model")
        peers[f"{name} (logits differ by {gap:.0%})"] = run
    return peers


def retrieval_peers(folder: Path) -> Peers:
    """Equation 5 with no temporary array, in both orders of the traces."""
    traces = np.random.default_rng(0).standard_normal((600, 300), np.float32)
    traces /= np.linalg.norm(traces, axis=1, keepdims=True)
    cue, beta = traces[-1].copy(), np.float32(4)
    weights, state = np.empty(600, np.float32), np.empty(300, np.float32)

    def step_on(matrix: np.ndarray) -> Callable[[], None]:
        def step() -> None:
            np.dot(matrix, cue, out=weights)
            np.subtract(weights, weights[weights.argmax()], out=weights)
            np.multiply(weights, beta, out=weights)
            np.exp(weights, out=weights)
            np.dot(weights, matrix, out=state)
            np.divide(state, np.add.reduce(weights), out=state)

        return step

    np.save(folder / "traces.npy", traces)
    np.save(folder / "cue.npy", cue)
    options = ["--cue", folder / "cue.npy", "--beta", beta, "--steps", 1, "--json"]
    ours = json.loads(program.run("retrieve", folder / "traces.npy", *options))["results"][0]
    peers = {"NumPy, rows": step_on(traces), "NumPy, columns": step_on(np.asfortranarray(traces))}
    for step in peers.values():
        step()
        np.testing.assert_allclose(state, ours["state"], atol=1e-6)
    return peers


def main() -> None:
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as folder, threadpool_limits(1):
        print(f"ecphor on {program.info('digits')['isa']}")
        print(f"A digits transformer pass, beside ONNX Runtime {onnxruntime.__version__}")
        race("transformer", transformer_peers(Path(folder)))
        blas = {each["architecture"] for each in threadpool_info() if "architecture" in each}
        print(f"A 600 x 300 retrieval step, beside NumPy {np.__version__} ({', '.join(blas)})")
        race("step-f32", retrieval_peers(Path(folder)))


if __name__ == "__main__":
    main()
