"""The processes that train one model: those that torchrun started, or this one alone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import environ
from typing import Any

import torch
from torch import Tensor, distributed


@dataclass(frozen=True)
class Team:
    """Each process draws batches of its own. Only the leader reads and writes the run's folder."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def average(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor by its mean over the processes."""
        if self.size > 1:
            parts = list(tensors)
            flat = torch.cat([part.flatten() for part in parts]) / self.size
            distributed.all_reduce(flat)
            for part, mean in zip(parts, flat.split([p.numel() for p in parts]), strict=True):
                part.copy_(mean.view_as(part))

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, by rank."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def agrees_on(self, value: object) -> bool:
        return all(other == value for other in self.gather(value))


@contextmanager
def join_team() -> Iterator[Team]:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        yield Team(device)
        return
    distributed.init_process_group()
    try:
        yield Team(device, distributed.get_rank(), distributed.get_world_size())
        # A worker thread may still be freeing the last exchange's tensors, which takes the GIL. If
        # Python is shutting down by then the process aborts, and torchrun ends the leader too.
        distributed.barrier()
    finally:
        distributed.destroy_process_group()
