"""Compares `gpnb embed` with the same GP-LVM in GPyTorch on the oil-flow data.

Usage: embed.py PATH_TO_GPNB [--speed-only]

It needs oil.csv (twelve readings and a column "class") in the folder that
GPNB_DATA names. Both sides use OMP_NUM_THREADS threads, or else all.

The comparison favours the peer. Its iteration is one likelihood and gradient,
with one Cholesky factor for all columns and no optimiser. gpnb's is the whole
time of a short fit, start and line searches included, divided by its steps.
"""

import json
import math
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import gpytorch
import numpy as np
import torch
from numpy.typing import NDArray

STEPS = 100  # of gpnb's short fit
PEER_STEPS = 5
REPEATS = 3

Array = NDArray[np.float64]


@dataclass
class Fit:
    latent: Array
    cov: str
    log_likelihood: float
    iterations: int
    seconds: float
    cpu_seconds: float


def embed(gpnb: str, path: Path, threads: int, *flags: str) -> Fit:
    before = os.times()
    command = [gpnb, "embed", str(path), "--label", "class", "--json", *flags]
    env = {**os.environ, "GOMAXPROCS": str(threads)}
    out = json.loads(subprocess.run(command, capture_output=True, check=True, env=env).stdout)
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    latent = np.array(out["latent"])
    return Fit(latent, out["cov"], out["log_likelihood"], out["iterations"], out["seconds"], cpu)


def peer_iteration(fit: Fit, y: Array) -> tuple[float, float]:
    """Returns GPyTorch's seconds and CPU seconds, once it agrees on the likelihood."""
    value = {name: float(v) for name, v in re.findall(r"(\w+)=([^,)]+)", fit.cov)}
    kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
    likelihood = gpytorch.likelihoods.GaussianLikelihood()
    kernel.base_kernel.lengthscale = value["l"]
    kernel.outputscale = value["sf"] ** 2
    likelihood.noise = value["sn"] ** 2
    x, columns = torch.tensor(fit.latent, requires_grad=True), torch.tensor(y)
    n, d = y.shape
    times = []
    for _ in range(PEER_STEPS):
        began, cpu_began = time.perf_counter(), time.process_time()
        with gpytorch.settings.max_cholesky_size(n + 1):
            covariance = kernel(x).add_diagonal(likelihood.noise)
            misfit, log_det = covariance.inv_quad_logdet(inv_quad_rhs=columns, logdet=True)
            total = -(misfit + d * log_det + n * d * math.log(2 * math.pi)) / 2
            total.backward()
        times.append((time.perf_counter() - began, time.process_time() - cpu_began))
        if not math.isclose(total.item(), fit.log_likelihood, rel_tol=1e-7):
            raise RuntimeError(f"GPyTorch finds {total.item()}, gpnb {fit.log_likelihood}")
    return min(t for t, _ in times), min(t for _, t in times)


def neighbour_errors(x: Array, labels: Array) -> int:
    squares = ((x[:, None] - x[None]) ** 2).sum(axis=2)
    np.fill_diagonal(squares, np.inf)
    return int((labels[squares.argmin(axis=1)] != labels).sum())


def compare_speed(gpnb: str, path: Path, threads: int, y: Array) -> None:
    ours, theirs = [], []
    for _ in range(REPEATS):
        fit = embed(gpnb, path, threads, "--no-scale", "--iterations", str(STEPS))
        ours.append((fit.seconds / fit.iterations, fit.cpu_seconds / fit.iterations))
        theirs.append(peer_iteration(fit, y))
    print(f"| One iteration, threads: {threads} | gpnb ms | GPyTorch ms | times faster |")
    print("|---|--:|--:|--:|")
    for k, clock in enumerate(["elapsed", "CPU"]):
        a, b = min(t[k] for t in ours), min(t[k] for t in theirs)
        print(f"| {clock} | {1000 * a:.0f} | {1000 * b:.0f} | {b / a:.1f} |", flush=True)


def compare_errors(gpnb: str, path: Path, threads: int, y: Array, labels: Array) -> None:
    print("\n| Columns | PCA errors | GP-LVM errors | log likelihood | iterations | seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, data, flags in [("centred", y, ["--no-scale"]), ("scaled", y / y.std(axis=0), [])]:
        scores = data @ np.linalg.svd(data, full_matrices=False).Vh[:2].T
        fit = embed(gpnb, path, threads, *flags)
        print(
            f"| {name} | {neighbour_errors(scores, labels)} "
            f"| {neighbour_errors(fit.latent, labels)} | {fit.log_likelihood:.1f} "
            f"| {fit.iterations} | {fit.seconds:.0f} |",
            flush=True,
        )


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--speed-only"]):
        sys.exit(__doc__)
    gpnb, path = os.path.abspath(sys.argv[1]), Path(os.environ.get("GPNB_DATA", ""), "oil.csv")
    if not path.is_file():
        print("Skipping the GP-LVM: set GPNB_DATA to a folder that holds oil.csv.")
        return
    threads = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))
    torch.set_num_threads(threads)
    torch.set_default_dtype(torch.float64)
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    y, labels = table[:, :-1] - table[:, :-1].mean(axis=0), table[:, -1]
    compare_speed(gpnb, path, threads, y)
    if len(sys.argv) == 2:
        compare_errors(gpnb, path, threads, y, labels)


if __name__ == "__main__":
    main()
