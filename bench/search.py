"""A structure search of the CO2 data, beside scikit-learn's fit of the four-term model.

Usage: search.py GPNB [--threads T ...]
"""

import argparse
import json
import os
import subprocess
import time
import warnings
from pathlib import Path
from typing import Any

# Set by some systems for old OpenBLAS builds; here it must choose its own kernel.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from threadpoolctl import threadpool_limits

CO2 = Path(__file__).parent.parent / "gplib/datasets/data/co2.csv"
REPEATS = 3


def scikit_learn(threads: int) -> tuple[float, float]:
    """The least seconds and the log evidence of se+se*periodic+rq+noise, from one start."""
    x, y = np.loadtxt(CO2, delimiter=",", skiprows=1).T
    cycle = 1.0 * sk.RBF() * sk.ExpSineSquared()
    kernel = 1.0 * sk.RBF() + cycle + 1.0 * sk.RationalQuadratic() + sk.WhiteKernel()
    model, times = GaussianProcessRegressor(kernel, normalize_y=True), []
    with threadpool_limits(threads):
        for _ in range(REPEATS):
            began = time.perf_counter()
            model.fit(((x - x.mean()) / x.std())[:, None], y)
            times.append(time.perf_counter() - began)
    return min(times), float(model.log_marginal_likelihood_value_ - len(y) * np.log(y.std()))


def search(gpnb: str, threads: int) -> Any:
    """The quickest of a few default searches."""
    env = os.environ | {"GOMAXPROCS": str(threads)}
    command = [gpnb, "search", str(CO2), "--json"]
    runs = [json.loads(subprocess.check_output(command, env=env)) for _ in range(REPEATS)]
    return min(runs, key=lambda run: run["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpnb")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print("\nA search of the CO2 data, beside one scikit-learn fit of the four-term model\n")
    print(
        "| Threads | Candidates | Search (s) | scikit-learn (s) | Search ÷ scikit-learn "
        "| Log evidence: search | scikit-learn |\n" + "|---" * 7 + "|"
    )
    for threads in args.threads:
        ours, (seconds, evidence) = search(args.gpnb, threads), scikit_learn(threads)
        print(
            f"| {threads} | {ours['candidates']} | {ours['seconds']:.2f} | {seconds:.2f} "
            f"| {ours['seconds'] / seconds:.2f} | {ours['models'][0]['log_evidence']:.1f} "
            f"| {evidence:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
