"""Repeat the study of Fayyaz, Cheng & Wiskott through the int8 library."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .. import Engine
from ..command import add_common_options, at_least, running
from ..train.networks import Model
from .experiment import Experiment, Plan
from .figures import draw_figures
from .judges import Judge, digit_judge, photo_judge
from .sharpening import sharpening
from .tables import markdown
from .trials import Trial, numeral_trials, photo_trial

KEEPS = {"digits": ([10, 15, 20, 30, 49], 20), "photos": ([32, 64, 126], 64)}


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m ecphor.study", description=__doc__, allow_abbrev=False)
    parser.add_argument("kind", choices=KEEPS)
    parser.add_argument(
        "data", type=Path, help="MNIST's four .gz files, or a folder for each ImageNet class"
    )
    parser.add_argument(
        "--model", type=Path, required=True, help="NAME.ecm, with NAME.safetensors beside it"
    )
    parser.add_argument("--out", type=Path, required=True, help="folder for tables and figures")
    parser.add_argument("--count", type=at_least(2), default=10_000, help="images of each kind")
    parser.add_argument("--keep", type=at_least(1), nargs="+", help="numbers of cells to keep")
    parser.add_argument(
        "--focus", type=at_least(1), help="cells kept in comparing completions, and int8 with float"
    )
    parser.add_argument("--completion", choices=("blend", "greedy"), default="blend")
    parser.add_argument("--run", type=Path, help="a training run whose attention maps to show")
    digits = parser.add_argument_group("digits only")
    digits.add_argument("--split", choices=("test", "validation"), default="test")
    digits.add_argument("--judge-steps", type=at_least(1), default=10_000)
    add_common_options(parser)
    return parser


def make_plan(options: Namespace) -> Plan:
    Engine(options.model)  # refuses a bad model before a judge is trained for it
    weights = Model.load(options.model.with_suffix(".safetensors"))
    keeps, focus = KEEPS[options.kind]
    focus = options.focus or focus
    keeps = sorted({*(options.keep or keeps), focus})
    if keeps[-1] > weights.shape.cells:
        raise ValueError(f"cannot keep {keeps[-1]} of the model's {weights.shape.cells} cells")
    if options.kind == "digits" and weights.shape.image != (28, 56, 1):
        raise ValueError(f"{options.model}: numerals need a model for grey images of 28x56")
    return Plan(str(options.model), weights, keeps, focus, options.completion, options.seed)


def trials_and_judge(options: Namespace, plan: Plan) -> tuple[list[Trial], Judge]:
    if options.kind == "photos":
        size = plan.weights.shape.image
        trial, classes = photo_trial(options.data, size, options.count, options.seed)
        return [trial], photo_judge(classes, bfloat16=options.bfloat16)
    trials = numeral_trials(options.data, options.split, options.count, options.seed)
    checkpoint = options.out / "judge.pt"
    judge = digit_judge(options.data, checkpoint, options.judge_steps, bfloat16=options.bfloat16)
    return trials, judge


def main(arguments: list[str] | None = None) -> None:
    parser = make_parser()
    options = parser.parse_args(arguments)
    with running(parser, options.threads):
        plan, out = make_plan(options), options.out
        out.mkdir(parents=True, exist_ok=True)
        results = {
            "model": options.model.name,
            "cells": plan.weights.shape.cells,
            "keeps": plan.keeps,
            "focus": plan.focus,
            "completion": plan.completion,
            "seed": plan.seed,
            "sharpening": sharpening(options.run, out) if options.run else [],
        }
        trials, judge = trials_and_judge(options, plan)
        results["trials"] = {each.name: Experiment(plan, each, judge).run(out) for each in trials}
        (out / "results.json").write_text(json.dumps(results, indent=1) + "\n")
        (out / "tables.md").write_text(tables := markdown(results))
        draw_figures(results, out)
        print(tables, end="")


if __name__ == "__main__":
    main()
