"""Time one fit for each of many groups, in gpnb and in scikit-learn under joblib.

Usage: groups.py GPNB [GROUPS [ROWS]]

Both use OMP_NUM_THREADS cores, or else all, and fit the same model: se+noise about the mean of y.

The comparison favours the peer. It gets its groups in memory, workers that are already
running, and one start near the optimum. gpnb is timed as a whole command: it reads the
file, searches for starts, reviews each fit and prints it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

TARGET = 5
Array = NDArray[np.float64]


def make_groups(groups: int, rows: int) -> list[tuple[Array, Array]]:
    """Returns noisy waves, each with its own period, size and noise."""
    random = np.random.default_rng(1)
    data = []
    for _ in range(groups):
        x = np.sort(random.uniform(0, 10, rows))
        pace, size, phase = random.uniform(0.7, 2.5), random.uniform(0.5, 2), random.uniform(0, 7)
        y = size * np.sin(pace * x + phase) + random.uniform(0.1, 0.4) * random.normal(size=rows)
        data.append((x.round(6), y.round(6)))
    return data


def peer_fit(x: Array, y: Array) -> tuple[float, float]:
    """Returns the log evidence and the CPU seconds."""
    warnings.simplefilter("ignore")
    began = time.process_time()
    kernel = ConstantKernel(1.0) * RBF(1.0) + WhiteKernel(0.1)
    model = GaussianProcessRegressor(kernel).fit(x[:, None], y - y.mean())
    return model.log_marginal_likelihood_value_, time.process_time() - began


def run_gpnb(gpnb: str, data: list[tuple[Array, Array]], cores: int) -> tuple[Array, float, float]:
    """Returns the log evidences, the seconds and the CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "groups.csv"
        rows = np.vstack([np.c_[np.full(len(x), k), x, y] for k, (x, y) in enumerate(data)])
        np.savetxt(path, rows, fmt="%d,%.6f,%.6f", header="sensor,t,y", comments="")
        command = [gpnb, "fit", str(path), "--by", "sensor", "-c", "se+noise", "--json"]
        env = os.environ | {"GOMAXPROCS": str(cores)}
        before, began = os.times(), time.perf_counter()
        out = subprocess.run(command, capture_output=True, check=True, env=env).stdout
        seconds, after = time.perf_counter() - began, os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return np.array([json.loads(line)["log_evidence"] for line in out.splitlines()]), seconds, cpu


def main() -> None:
    groups = int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    rows = int(sys.argv[3]) if len(sys.argv) > 3 else 200
    cores = int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)
    data = make_groups(groups, rows)
    ours, seconds, cpu = run_gpnb(sys.argv[1], data, cores)

    # The workers inherit these: one thread each, and the best kernels for this processor.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.pop("OPENBLAS_CORETYPE", None)
    with Parallel(n_jobs=cores) as parallel:
        parallel(delayed(peer_fit)(x, y) for x, y in data[: 4 * cores])
        began = time.perf_counter()
        theirs, peer_cpus = np.array(parallel(delayed(peer_fit)(x, y) for x, y in data)).T
        peer_seconds, peer_cpu = time.perf_counter() - began, peer_cpus.sum()

    title = f"{groups:,} groups of {rows} rows, cores: {cores}"
    print(f"| {title} | Seconds | CPU ms a group | Groups 0.01 nats behind the other |")
    print("|---|---|---|---|")
    for name, wall, used, behind in [
        ("gpnb", seconds, cpu, ours < theirs - 0.01),
        ("scikit-learn under joblib", peer_seconds, peer_cpu, theirs < ours - 0.01),
    ]:
        print(f"| {name} | {wall:.2f} | {1000 * used / groups:.1f} | {behind.sum()} |")
    print(f"| Speed-up (target {TARGET}) | {peer_seconds / seconds:.1f} | {peer_cpu / cpu:.1f} | |")


if __name__ == "__main__":
    main()
