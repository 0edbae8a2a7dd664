"""Compares the large-data engines with celerite2 and with GPyTorch's SGPR.

Usage: large.py PATH_TO_TIMING_LARGE [series|table]

Both sides get the same numbers and the same threads, and must agree on the
value. The table is diamonds.csv in the folder that GPNB_DATA names.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

THREADS = os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count()))
os.environ["GOMAXPROCS"] = THREADS
os.environ.pop("OPENBLAS_CORETYPE", None)

import numpy as np  # noqa: E402  (it reads the settings above)

MILLION = 1_000_000
REPEATS = 3
HELD_OUT = 5_000
INDUCING = 500


def gpnb(program: str, task: str, covariance: str, *tables: Any) -> dict[str, float]:
    """Runs a task on tables that hold a column in each row."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, str(i)) for i in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            np.ascontiguousarray(table, "<f8").tofile(path)
        command = [os.path.abspath(program), task, covariance, str(len(tables[0])), *paths]
        result: dict[str, float] = json.loads(subprocess.check_output(command))
    return result


def best(work: Callable[[], float]) -> tuple[float, float]:
    """Returns the shortest time of some runs, and their value."""
    runs = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        value = work()
        runs.append((time.perf_counter() - start, value))
    return min(runs)


def row(task: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {task} | {ours:.3f} | {peer} | {theirs:.3f} | {ours / theirs:.2f} |", flush=True)


def agree(ours: float, theirs: float, tolerance: float) -> None:
    if not math.isclose(ours, theirs, rel_tol=tolerance):
        raise RuntimeError(f"gpnb gives {ours} but the peer gives {theirs}")


def make_series(n: int) -> Any:
    """Returns smoothed noise at uneven times, with more noise on top."""
    rng = np.random.default_rng(1)
    pulse = np.arange(400) * np.exp(-np.arange(400) / 40)
    smooth = np.convolve(rng.normal(size=n), pulse / np.linalg.norm(pulse), "same")
    return np.array([np.cumsum(rng.uniform(0.5, 1.5, n)), smooth + 0.3 * rng.normal(size=n)])


def series() -> list[str]:
    import celerite2

    data = make_series(MILLION)

    def evidence() -> float:
        term = celerite2.terms.Matern32Term(sigma=1, rho=70, eps=1e-5)
        process = celerite2.GaussianProcess(term)
        process.compute(data[0], yerr=0.3)
        return float(process.log_likelihood(data[1]))

    fixed, peer = "matern32(l=70,sf=1)+noise(sn=0.3)", "one celerite2 evidence"
    seconds, value = best(evidence)
    once = gpnb(sys.argv[1], "evidence", fixed, data)
    agree(once["value"], value, 1e-6)
    row("evidence, 1,000,000 rows", once["seconds"], peer, seconds)
    small = gpnb(sys.argv[1], "fit", "matern32+noise", data)
    row("whole fit, 1,000,000 rows", small["seconds"], peer, seconds)
    data = make_series(10 * MILLION)
    longer, large = (
        gpnb(sys.argv[1], "evidence", fixed, data),
        gpnb(sys.argv[1], "fit", "matern32+noise", data),
    )
    return [
        f"At 10,000,000 rows the evidence takes {longer['seconds'] / once['seconds']:.1f} times "
        f"as long, and the fit {large['seconds'] / small['seconds']:.1f} times as long in "
        f"{large['megabytes'] / small['megabytes']:.1f} times the memory "
        f"({large['megabytes']:.0f} MB)."
    ]


def sgpr(data: Any, lengths: Any, sn: float) -> Callable[[], float]:
    """Returns GPyTorch's bound and gradient, with the first rows as fixed inducing points."""
    import gpytorch
    import torch

    torch.set_default_dtype(torch.float64)
    x, y = torch.tensor(data[:-1].T.copy()), torch.tensor(data[-1].copy())
    likelihood = gpytorch.likelihoods.GaussianLikelihood()
    likelihood.noise = sn**2
    base = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=x.shape[1]))
    base.outputscale, base.base_kernel.lengthscale = 1.0, torch.tensor(lengths)
    model = gpytorch.models.ExactGP(x, y, likelihood)
    model.kernel = gpytorch.kernels.InducingPointKernel(base, x[:INDUCING].clone(), likelihood)
    model.kernel.inducing_points.requires_grad_(False)
    model.forward = lambda x: gpytorch.distributions.MultivariateNormal(
        torch.zeros(len(x)), model.kernel(x)
    )
    objective = gpytorch.mlls.ExactMarginalLogLikelihood(likelihood, model)

    def bound() -> float:
        model.zero_grad()
        value = objective(model(x), y) * len(y)
        value.backward()
        return float(value.detach())

    return bound


def table() -> list[str]:
    path = Path(os.environ.get("GPNB_DATA", ""), "diamonds.csv")
    if not path.is_file():
        return ["Skipped the table: set GPNB_DATA to a folder that holds diamonds.csv."]
    data = np.random.default_rng(1).permutation(np.loadtxt(path, delimiter=",", skiprows=1)).T
    data[-1] = np.log(data[-1])
    data[-1] -= data[-1].mean()
    test, train = data[:, :HELD_OUT], data[:, HELD_OUT:]
    lengths = 2 * train[:-1].std(axis=1)
    fixed = f"se(l={lengths.tolist()},sf=1)+noise(sn=0.1)"
    seconds, value = best(sgpr(train, lengths, 0.1))
    once = gpnb(sys.argv[1], "bound", fixed, train, train[:, :INDUCING])
    agree(once["value"], value, 1e-3)
    row(f"bound and gradient, {INDUCING} points", once["seconds"], "GPyTorch SGPR", seconds)
    fit = gpnb(sys.argv[1], "fit", "se(ard)+noise", train, test)
    return [
        f"The default fit of {train.shape[1]:,} diamonds takes {fit['seconds']:.0f} s and "
        f"{fit['megabytes']:.0f} MB by the {fit['method']} method. On {HELD_OUT:,} others "
        f"its RMSE is {fit['rmse']:.4f} and its 95% intervals cover {fit['coverage']:.1%}."
    ]


def main() -> None:
    parts = {"series": series, "table": table}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    print(f"| Task, on {THREADS} threads | gpnb, s | Peer | Peer, s | Ratio |")
    print("|---|--:|---|--:|--:|")
    notes = [note for name in sys.argv[2:] or parts for note in parts[name]()]
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
