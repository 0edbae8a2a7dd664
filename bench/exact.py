"""Exact regression beside scikit-learn, GPyTorch and OpenBLAS, on the same data and threads.

Usage: exact.py GPNB TIMING [--rows N ...] [--threads T ...] [--parts PART ...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Set by some systems for old OpenBLAS builds; here it must choose its own kernel.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import gpytorch
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import lapack
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
CO2 = Path(__file__).parent.parent / "gplib/datasets/data/co2.csv"
FOUR_TERMS = "se+se*periodic+rq+noise"
FOUR_FIXED = "se(50,50)+se(100,3)*periodic(1,1.5,1)+rq(1,1,1)+noise(0.2)"


@dataclass
class Case:
    x: Array
    y: Array
    co2: bool = False

    def name(self) -> str:
        n, d = self.x.shape
        return f"CO2, {n} rows" if self.co2 else f"{n:,} × {d}"

    def write(self, folder: str) -> str:
        path = f"{folder}/data.csv"
        header = ",".join(f"c{j}" for j in range(self.x.shape[1] + 1))
        np.savetxt(path, np.c_[self.x, self.y], delimiter=",", header=header, comments="")
        return path

    def repeats(self) -> int:
        return 1 if len(self.y) > 4000 else 4 if len(self.y) > 1000 else 20


def generate(n: int, d: int) -> Case:
    random = np.random.default_rng(n + d)
    x = random.uniform(0, 10, (n, d))
    y = np.sin(x / np.arange(1, d + 1)) @ 0.7 ** np.arange(d) + 0.1 * random.normal(size=n)
    return Case(x, y - y.mean())


def co2() -> Case:
    data = np.loadtxt(CO2, delimiter=",", skiprows=1)
    return Case(data[:, :1] - 1980, data[:, 1] - data[:, 1].mean(), co2=True)


def least(repeats: int, work: Callable[[], float]) -> tuple[float, float]:
    """The value of work, and its least time."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - began)
    return value, min(times)


def openblas(case: Case) -> float:
    n = len(case.y)
    k = np.full((n, n), 0.5) + np.eye(n)
    copies = [np.asfortranarray(k) for _ in range(case.repeats())]

    def work() -> float:
        factor, _ = lapack.dpotrf(copies.pop(), lower=True, overwrite_a=True, clean=False)
        return float(lapack.dpotri(factor, lower=True, overwrite_c=True)[1])

    return least(case.repeats(), work)[1]


def scikit_learn(case: Case) -> tuple[float, float]:
    d = case.x.shape[1]
    kernel = 1.0 * sk.RBF([5.0] * d) + sk.WhiteKernel(0.04)
    if case.co2:
        cycle = 9.0 * sk.RBF(100) * sk.ExpSineSquared(1.5, 1)
        kernel = 2500.0 * sk.RBF(50) + cycle + 1.0 * sk.RationalQuadratic() + sk.WhiteKernel(0.04)
    model = GaussianProcessRegressor(kernel, alpha=0)
    model.kernel_, model.X_train_, model.y_train_ = kernel, case.x, case.y
    return least(case.repeats(), lambda: model.log_marginal_likelihood(kernel.theta, True)[0])


def torch_exact(case: Case) -> tuple[float, float]:
    torch.set_default_dtype(torch.float64)
    gk = gpytorch.kernels

    def scaled(variance: float, kernel: Any) -> Any:
        return gk.ScaleKernel(kernel).initialize(outputscale=variance)

    def se(length: float, columns: int = 1) -> Any:
        return gk.RBFKernel(ard_num_dims=columns).initialize(lengthscale=length)

    kernel = scaled(1.0, se(5.0, case.x.shape[1]))
    if case.co2:
        periodic = gk.PeriodicKernel().initialize(lengthscale=1.5**2, period_length=1.0)
        rq = gk.RQKernel().initialize(lengthscale=1.0, alpha=1.0)
        kernel = scaled(2500.0, se(50.0)) + scaled(9.0, se(100.0) * periodic) + scaled(1.0, rq)
    noise = gpytorch.likelihoods.GaussianLikelihood().initialize(noise=0.04)
    x, y = torch.tensor(case.x), torch.tensor(case.y)

    def work() -> float:
        with gpytorch.settings.fast_computations(False, False, False):
            value = noise(gpytorch.distributions.MultivariateNormal(0 * y, kernel(x))).log_prob(y)
            value.backward()
        return float(value.detach())

    return least(case.repeats(), work)


def run(command: list[str], threads: int) -> tuple[str, int]:
    """What a command prints, and its peak resident bytes."""
    env = os.environ | {"GOMAXPROCS": str(threads)}
    # A child starts with its parent's peak, so a small Python stands between them.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", measure, *command], env=env, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(done.stderr)
    output, peak = done.stdout.strip().rsplit("\n", 1)
    return output, int(peak) * (1 if sys.platform == "darwin" else 1024)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *cells: str) -> None:
    print(f"\n{title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def evaluations(args: argparse.Namespace, folder: str) -> None:
    heading(
        "One evidence and gradient",
        *("Data", "Threads", "gpnb (ms)", "÷ OpenBLAS", "scikit-learn ÷ gpnb", "GPyTorch ÷ gpnb"),
    )
    for case in [generate(n, d) for n in args.rows for d in (1, 8)] + [co2()]:
        cov = f"se(l={[5] * case.x.shape[1]},sf=1)+noise(sn=0.2)"
        if case.co2:
            cov = FOUR_FIXED
        for threads in args.threads:
            output, _ = run([args.timing, case.write(folder), cov, str(case.repeats())], threads)
            evidence, ours = map(float, output.split())
            torch.set_num_threads(threads)
            with threadpool_limits(threads):
                floor, peers = openblas(case), [scikit_learn(case), torch_exact(case)]
            if not np.allclose([value for value, _ in peers], evidence, rtol=1e-5, atol=1e-3):
                sys.exit(f"the evidences differ: {evidence} and {peers}")
            a, b = (seconds / ours for _, seconds in peers)
            row(
                case.name(),
                threads,
                f"{ours * 1e3:.4g}",
                f"{ours / floor:.2f}",
                f"{a:.1f}",
                f"{b:.1f}",
            )


def gpnb_fit(args: argparse.Namespace, path: str, cov: str, threads: int) -> tuple[Any, int]:
    output, peak = run([args.gpnb, "fit", path, "-c", cov, "--json"], threads)
    return json.loads(output), peak


def fits(args: argparse.Namespace, folder: str) -> None:
    heading(
        "A whole default fit, beside one start of scikit-learn on scaled data",
        *(
            "Data",
            "Threads",
            "gpnb (s)",
            "scikit-learn ÷ gpnb",
            "Log evidence: gpnb − scikit-learn",
        ),
    )
    for case in [generate(n, d) for n in (500, 2000) for d in (1, 8)] + [co2()]:
        cov, kernel = "se(ard)+noise", 1.0 * sk.RBF([1.0] * case.x.shape[1]) + sk.WhiteKernel()
        if case.co2:
            cycle = 1.0 * sk.RBF() * sk.ExpSineSquared()
            cov, kernel = FOUR_TERMS, kernel + cycle + 1.0 * sk.RationalQuadratic()
        for threads in args.threads:
            ours = [gpnb_fit(args, case.write(folder), cov, threads)[0] for _ in range(3)]
            seconds = min(fit["seconds"] for fit in ours)
            model = GaussianProcessRegressor(kernel, normalize_y=True)
            with threadpool_limits(threads):
                began = time.perf_counter()
                model.fit((case.x - case.x.mean(0)) / case.x.std(0), case.y)
                theirs = time.perf_counter() - began
            evidence = model.log_marginal_likelihood_value_ - len(case.y) * np.log(case.y.std())
            lead = ours[0]["log_evidence"] - evidence
            row(case.name(), threads, f"{seconds:.3g}", f"{theirs / seconds:.1f}", f"{lead:+.3f}")


def memory(args: argparse.Namespace, folder: str) -> None:
    heading("Peak memory of a fit, above that of 20 rows", "Data", "Covariance", "n×n matrices")
    threads = max(args.threads)
    _, idle = gpnb_fit(args, generate(20, 1).write(folder), "se+noise", threads)
    for n, d, cov in [
        (2000, 1, "se+noise"),
        (2000, 8, "se(ard)+noise"),
        (2000, 1, FOUR_TERMS),
        (4000, 8, "se(ard)+noise"),
    ]:
        case = generate(n, d)
        _, peak = gpnb_fit(args, case.write(folder), cov, threads)
        row(case.name(), f"`{cov}`", f"{(peak - idle) / (8 * n * n):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpnb")
    parser.add_argument("timing")
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 2000, 8000])
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--parts", nargs="+", default=["evaluations", "fits", "memory"])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        if "evaluations" in args.parts:
            evaluations(args, folder)
        if "fits" in args.parts:
            fits(args, folder)
        if "memory" in args.parts:
            memory(args, folder)


if __name__ == "__main__":
    main()
