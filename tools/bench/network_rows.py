"""The networks alone, remembering and recalling whole, and the time to a first recall."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import ecphor
import numpy as np
from ours import process, through_package
from peers import whole
from PIL import Image
from race import Call, Contender, Field, Must, Row, relative_error
from subjects import HELD_TO_AVX2, Subject, settings

PARTS = ("encoder", "transformer", "decoder")


def contender(subject: Subject, peer: str, setting: str, make: partial[Call]) -> Contender:
    return Contender(peer, setting, make, not subject.bench.avx2 or peer in HELD_TO_AVX2)


def code_error(subject: Subject, found: np.ndarray, ours: np.ndarray) -> float:
    """Between the codes' vectors, so that a near tie counts for little."""
    codebook = subject.model.codebook.numpy()
    return relative_error(codebook[found], codebook[ours])


def alone(subject: Subject, part: str) -> Field:
    shape = subject.model.shape
    arrays: dict[str, tuple[np.ndarray, np.ndarray]] = {
        "encoder": (subject.images[0], np.empty(shape.cells, np.int16)),
        "transformer": (
            subject.samples("transformer")[0].astype(np.int16),
            np.empty((shape.cells, shape.codes), np.int16),
        ),
        "decoder": (subject.codes[0].astype(np.int16), np.empty(shape.image, np.uint8)),
    }
    given, output = arrays[part]
    error = {
        "encoder": lambda found, ours: code_error(subject, found.argmax(2), ours),
        "transformer": lambda found, ours: relative_error(found * 256, ours),
        "decoder": lambda found, ours: relative_error(found.clip(0, 1) * 255, ours),
    }[part]

    def make(peer: str, setting: str) -> Call:
        return Call(subject.network(part, peer, setting).run)

    def judge(ours: np.ndarray) -> tuple[str, bool]:
        gap = error(subject.graph(part).output, ours)
        return f"ecphor is {gap:.1%} from float", gap < 0.2

    bench = subject.bench
    return Field(
        [
            bench.ecphor(
                "network", output, model=subject.file, part=part, input=given, output=output
            )
        ],
        [
            contender(subject, peer, setting, partial(make, peer, setting))
            for peer, choices in settings(part).items()
            for setting in choices
        ],
        lambda found, ours: 0 if found.dtype == ours.dtype else error(found, ours),
        tolerance=0.5,  # loose, so that a coarse but fast setting still runs
        gauge=bench.peak("int8", subject.graph(part).multiply_adds()),
        judge=judge,
    )


def best_pairs(subject: Subject, *parts: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """For each peer that can run them all, the parts with the fastest setting of each."""
    ranks = [subject.bench.trials.of(f"{subject.name} {p}", alone(subject, p)) for p in parts]
    for peer in settings(parts[0]):
        best = [next((c.setting for _, c in rank if c.peer == peer), "") for rank in ranks]
        if all(best):
            yield peer, list(zip(parts, best, strict=True))


def described(pairs: list[tuple[str, str]]) -> str:
    return " + ".join(dict.fromkeys(setting for _, setting in pairs))


def episode(
    subject: Subject, attention: str, result: np.ndarray, name: str, **more: str
) -> Contender:
    spec = {"model": subject.file, "image": subject.images[0], "keep": subject.keep, name: result}
    return subject.bench.ecphor("episode", result, attention=attention, **spec, **more)


def remember(subject: Subject, attention: str) -> Field:
    hidden = subject.model.shape.codes

    def make(peer: str, pairs: list[tuple[str, str]]) -> Call:
        encoder, transformer = (subject.network(part, peer, each) for part, each in pairs)
        return Call(
            whole.remember(encoder, transformer, subject.images[0], attention, subject.keep)
        )

    def error(found: np.ndarray, ours: np.ndarray) -> float:
        """One near tie sends attention another way, so only cells that both keep are compared."""
        both = (found != hidden) & (ours != hidden)
        equally_many = np.sum(found != hidden) == np.sum(ours != hidden)
        return code_error(subject, found[both], ours[both]) if equally_many and both.any() else 1

    tokens = np.empty(subject.model.shape.cells, np.int16)
    peers = [
        contender(subject, peer, described(pairs), partial(make, peer, pairs))
        for peer, pairs in best_pairs(subject, "encoder", "transformer")
    ]
    return Field([episode(subject, attention, tokens, "tokens")], peers, error, tolerance=0.5)


def kept_tokens(subject: Subject) -> np.ndarray:
    tokens = np.empty(subject.model.shape.cells, np.int16)
    return episode(subject, "surprise", tokens, "tokens").make().output().astype(np.int32)


def recall(subject: Subject) -> Field:
    tokens, codebook = kept_tokens(subject), subject.model.codebook.numpy()

    def make(peer: str, pairs: list[tuple[str, str]]) -> Call:
        transformer, decoder = (subject.network(part, peer, each) for part, each in pairs)
        return Call(whole.recall(transformer, decoder, tokens, codebook))

    picture = np.empty(subject.model.shape.image, np.uint8)
    peers = [
        contender(subject, peer, described(pairs), partial(make, peer, pairs))
        for peer, pairs in best_pairs(subject, "transformer", "decoder")
    ]

    def in_python() -> Callable[[], object]:
        engine = ecphor.Engine(subject.file, threads=subject.bench.threads)
        return partial(engine.recall, engine.memorize(subject.images[0], keep=subject.keep).trace)

    ours = [episode(subject, "surprise", picture, "picture"), through_package(in_python)]
    return Field(ours, peers, tolerance=0.5)


def first_recall(subject: Subject, *, least: bool) -> Field:
    """Each side writes a picture to a file. Ours is `ecphor recall`, or first_recall.cpp."""
    bench, folder = subject.bench, subject.folder
    store, out = folder / "one.store", folder / "recalled.npy"
    store.unlink(missing_ok=True)
    np.save(folder / "one.npy", subject.images[:1])
    bench.run(
        "remember", store, folder / "one.npy", "--model", subject.file, "--keep", subject.keep
    )
    arrays = kept_tokens(subject), subject.samples("decoder")[0], subject.model.codebook.numpy()
    for index, array in enumerate(arrays):
        np.save(folder / f"array-{index}.npy", array)

    def make(peer: str, pairs: list[tuple[str, str]]) -> Call:
        files = json.dumps([(subject.converted(part, peer, each), each) for part, each in pairs])
        command = [
            sys.executable,
            "-m",
            "peers.whole",
            peer,
            files,
            str(folder / "array"),
            str(out),
        ]
        return process(command, lambda _: np.load(out), cwd=Path(__file__).parent)

    command = bench.command("recall", store, "--id", 0, "--out", folder)
    ours = partial(process, command, lambda _: np.array(Image.open(folder / "0.png")))
    if least:
        trace, pixels = str(folder / "trace"), str(folder / "pixels")
        episode(
            subject, "surprise", arrays[0].astype(np.int16), "tokens", file=trace
        ).make().output()
        command = [str(bench.build / "tools/bench/first-recall"), subject.file, trace, pixels]
        ours = partial(process, command, lambda _: np.fromfile(pixels, np.uint8))
    peers = [
        Contender(peer, described(pairs), partial(make, peer, pairs))
        for peer, pairs in best_pairs(subject, "transformer", "decoder")
    ]
    return Field([Contender("ecphor", "", ours)], peers, tolerance=0.5)


def rows(subjects: dict[str, Subject]) -> Iterator[Row]:
    for name in ("digits", "photos", "large"):
        for part in PARTS:
            yield Row(f"{name} {part}", partial(alone, subjects[name], part), Must(2, share=0.6))
    for name in ("digits", "camera", "photos"):
        for attention in ("additive", "surprise"):
            build = partial(remember, subjects[name], attention)
            yield Row(f"{name} remember, {attention}", build, Must(3))
        yield Row(f"{name} recall", partial(recall, subjects[name]), Must(3))
    for name, least in (("the `ecphor` command", False), ("a program on the library alone", True)):
        build = partial(first_recall, subjects["digits"], least=least)
        yield Row(f"digits, start to first recall: {name}", build, Must(10, memory=10))
