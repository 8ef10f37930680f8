"""Remembers a trial's images in each way, and scores what is recalled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from .. import program
from ..mnist import Bytes
from ..train.attention import STRATEGIES, attend
from ..train.networks import Model, to_pixels
from .codecs import best_psnr
from .judges import Judge
from .measures import Floats, mean_of, percent_of, prototypicality, psnr
from .sheets import contact_sheet
from .trials import Trial

Row = dict[str, Any]

DEFAULT_ATTENTION = "surprise"
COMPLETIONS = ("greedy", "blend", "iterative", "sampled")
CODEC_IMAGES = 2000


@dataclass(frozen=True)
class Scores:
    """One of each for every image."""

    wrong: NDArray[np.bool_]
    psnr: Floats
    prototypicality: Floats

    def summary(self) -> Row:
        return {
            "error": percent_of(self.wrong),
            "psnr": mean_of(self.psnr),
            "prototypicality": mean_of(self.prototypicality),
        }

    def minus(self, other: "Scores") -> Row:
        """Paired differences, whose intervals are much narrower than those of the two means."""
        return {
            "error": mean_of(100.0 * self.wrong - 100.0 * other.wrong),
            "psnr": mean_of(self.psnr - other.psnr),
        }


@dataclass(frozen=True)
class Plan:
    """`focus` is the one of `keeps` at which completions, and int8 and float, are compared."""

    model: str
    weights: Model
    keeps: Sequence[int]
    focus: int
    completion: str
    seed: int


@torch.no_grad()
def recall_in_float(plan: Plan, images: Bytes) -> Bytes:
    model, parts = plan.weights, []
    for part in tqdm(torch.tensor(images).split(4), "float", mininterval=2):
        codes = model.encode(to_pixels(part))
        hidden = attend(model, codes, DEFAULT_ATTENTION, plan.focus)
        logits = model.predict(codes, hidden)
        if plan.completion == "blend":
            pixels = model.render(model.blend(codes, hidden, logits)).clamp(0, 1)
        else:
            pixels = model.decode(torch.where(hidden, logits.argmax(2), codes))
        parts.append((255 * pixels).round().byte().permute(0, 2, 3, 1).numpy())
    return np.concatenate(parts)


class Experiment:
    """One trial. `scores` fills as it runs, by attention, completion and cells kept."""

    def __init__(self, plan: Plan, trial: Trial, judge: Judge) -> None:
        self.plan, self.trial, self.judge = plan, trial, judge
        self.originals = judge(trial.images).features
        self.scores: dict[tuple[str, str, int], Scores] = {}
        self.bytes: dict[int, int] = {}

    def score(self, recalled: Bytes) -> Scores:
        verdicts = self.judge(recalled)
        return Scores(
            verdicts.labels != self.trial.labels,
            psnr(recalled, self.trial.images),
            prototypicality(verdicts.features, self.originals, self.trial.labels),
        )

    def remember(
        self, attention: str, completion: str, keeps: Sequence[int]
    ) -> program.Recollections:
        options = ("--completion", completion, "--seed", self.plan.seed)
        result = program.roundtrip(self.plan.model, self.trial.images, attention, keeps, *options)
        for keep, recalled, sizes in zip(keeps, result.recalled, result.bytes, strict=True):
            self.scores[attention, completion, keep] = self.score(recalled)
            self.bytes[keep] = int(sizes.max())
        return result

    def compare_strategies(self, sheet: Path) -> None:
        plan, examples = self.plan, {}
        at = plan.keeps.index(plan.focus)
        for attention in tqdm(STRATEGIES, self.trial.name):
            result = self.remember(attention, plan.completion, plan.keeps)
            kept = result.tokens[at] != plan.weights.shape.codes
            examples[attention] = kept, result.recalled[at].copy()
        contact_sheet(self.trial.images, examples, sheet)
        self.remember(DEFAULT_ATTENTION, plan.completion, [plan.weights.shape.cells])

    def compare_completions(self) -> None:
        for completion in tqdm(COMPLETIONS, "completions"):
            if completion != self.plan.completion:
                self.remember(DEFAULT_ATTENTION, completion, [self.plan.focus])

    def rows(self) -> Iterator[Row]:
        for (attention, completion, keep), scores in self.scores.items():
            row = {"attention": attention, "completion": completion, "keep": keep}
            row |= {"bytes": self.bytes[keep], **scores.summary()}
            if attention != "random" and (chance := self.scores.get(("random", completion, keep))):
                row["minus_random"] = scores.minus(chance)
            yield row

    def against_float(self) -> Row:
        int8 = self.scores[DEFAULT_ATTENTION, self.plan.completion, self.plan.focus]
        floats = self.score(recall_in_float(self.plan, self.trial.images))
        return {"int8": int8.summary(), "float": floats.summary(), "difference": int8.minus(floats)}

    def against_codecs(self) -> Iterator[Row]:
        """A codec's PSNR is None at a size that it cannot reach for every image."""
        keeps = sorted(self.bytes)
        images = tqdm(self.trial.images[:CODEC_IMAGES], "JPEG and WebP", mininterval=2)
        found = [best_psnr(image, [self.bytes[keep] for keep in keeps]) for image in images]
        for at, keep in enumerate(keeps):
            ours = self.scores[DEFAULT_ATTENTION, self.plan.completion, keep].psnr[:CODEC_IMAGES]
            theirs = {name: np.array([each[name][at] for each in found]) for name in found[0]}
            by_codec = {"ecphor": ours, **theirs, "lead": ours - theirs["better of both"]}
            means = {k: None if np.isnan(v).any() else mean_of(v) for k, v in by_codec.items()}
            won = percent_of(~(by_codec["lead"] <= 0))
            yield {"keep": keep, "bytes": self.bytes[keep], "psnr": means, "images_won": won}

    def run(self, folder: Path) -> Row:
        self.compare_strategies(folder / f"sheet-{self.trial.name}.png")
        self.compare_completions()
        return {
            "images": len(self.trial.images),
            "originals": self.score(self.trial.images).summary(),
            "recalled": list(self.rows()),
            "quantization": self.against_float(),
            "codecs": list(self.against_codecs()),
        }
