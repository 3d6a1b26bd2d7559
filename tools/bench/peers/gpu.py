#!/usr/bin/env python3
"""Times PyTorch and CuPy from pinned host columns to host results; see tools/bench/peers.h."""

import sys
import time
from collections.abc import Callable
from importlib.util import find_spec

if not (find_spec("torch") and find_spec("cupy")):
    sys.exit(0)

import cupy  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from cupyx.scipy.spatial import KDTree  # noqa: E402
from torch import Tensor  # noqa: E402

# Towers and critters are rooms x entities x 2; the results are rooms x towers.
Search = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
MATRIX_CELLS_MAX = 1 << 30


def by_cdist(towers: Tensor, critters: Tensor) -> tuple[Tensor, Tensor]:
    step = max(1, MATRIX_CELLS_MAX // (critters.shape[0] * critters.shape[1]))
    parts = [torch.cdist(some, critters).min(dim=2) for some in towers.split(step, dim=1)]
    if len(parts) == 1:
        return parts[0].values, parts[0].indices
    return torch.cat([p.values for p in parts], 1), torch.cat([p.indices for p in parts], 1)


def by_fusion(towers: Tensor, critters: Tensor) -> tuple[Tensor, Tensor]:
    dx = towers[:, :, None, 0] - critters[:, None, :, 0]
    dy = towers[:, :, None, 1] - critters[:, None, :, 1]
    least = (dx * dx + dy * dy).min(dim=2)
    return least.values.sqrt(), least.indices


def by_kd_tree(towers: Tensor, critters: Tensor) -> tuple[Tensor, Tensor]:
    distance, place = KDTree(cupy.from_dlpack(critters[0])).query(cupy.from_dlpack(towers[0]))
    return torch.from_dlpack(distance)[None].float(), torch.from_dlpack(place)[None].long()


class Workload:
    def __init__(self, data: bytes) -> None:
        inputs, self.rooms, towers, critters = np.frombuffer(data, "u4", 4).tolist()
        rows = np.frombuffer(data, "f4", offset=16).reshape(inputs, self.rooms, -1)
        ends = np.cumsum([towers] * 3 + [critters] * 2)
        tower_x, tower_y, _, critter_x, critter_y, self.right = np.split(rows, ends, axis=2)
        self.towers = torch.from_numpy(np.stack([tower_x, tower_y], -1)).pin_memory().unbind()
        self.critters = torch.from_numpy(np.stack([critter_x, critter_y], -1)).pin_memory().unbind()
        self.distance = torch.empty(self.rooms, towers).pin_memory()
        self.place = torch.empty(self.rooms, towers, dtype=torch.long).pin_memory()

    def run(self, search: Search, turn: int) -> float:
        """Microseconds. The test of range is left to the caller, which favours the peer."""
        start, turn = time.perf_counter(), turn % len(self.towers)
        distance, place = search(
            self.towers[turn].cuda(non_blocking=True), self.critters[turn].cuda(non_blocking=True)
        )
        self.distance.copy_(distance, non_blocking=True)
        self.place.copy_(place, non_blocking=True)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e6

    def race(self, name: str, search: Search, seconds: float) -> None:
        for _ in range(3):
            self.run(search, 0)
        # cdist expands the square, which costs it a thousandth of the map's size in precision.
        error = np.abs(self.distance.numpy() - self.right[0])[self.right[0] >= 0]
        if (error > 1e-3 * float(self.critters[0].max())).any():
            sys.exit(f"{name} gave a wrong distance")
        samples: list[float] = []
        deadline = time.perf_counter() + seconds
        while len(samples) < 5 or time.perf_counter() < deadline:
            samples.append(self.run(search, len(samples)))
        print(np.median(samples), np.percentile(samples, 99), name)


def main() -> None:
    work, seconds = Workload(sys.stdin.buffer.read()), float(sys.argv[1])
    work.race("torch.cdist", by_cdist, seconds)
    work.race("torch.compile", torch.compile(by_fusion), seconds)
    if work.rooms == 1:
        work.race("CuPy KDTree", by_kd_tree, seconds)


main()
