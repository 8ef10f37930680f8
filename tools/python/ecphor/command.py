"""What the package's commands have in common."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch


def at_least(least: int) -> Callable[[str], int]:
    """An argparse type."""

    def integer(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return integer


def add_common_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=at_least(0), default=0)
    parser.add_argument("--threads", type=at_least(1), default=torch.get_num_threads())
    parser.add_argument("--bfloat16", action="store_true", help="faster where the hardware has it")


@contextmanager
def running(parser: ArgumentParser, threads: int) -> Iterator[None]:
    """Set PyTorch up, and end with one line and status 1 if the input turns out to be bad."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        yield
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")
