"""Time a binary Laplace fit in gpnb and in scikit-learn, on the same data and threads.

Usage: classify.py GPNB [ROWS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

THREADS = os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count()))
os.environ.pop("OPENBLAS_CORETYPE", None)

import numpy as np  # noqa: E402
from sklearn.gaussian_process import GaussianProcessClassifier  # noqa: E402
from sklearn.gaussian_process.kernels import RBF, ConstantKernel  # noqa: E402


def main() -> None:
    gpnb, rows = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    random = np.random.default_rng(1)
    x = random.uniform(-3, 3, (rows, 2))
    f = 3 * np.sin(1.5 * x[:, 0]) * np.cos(x[:, 1]) + 0.5 * x[:, 1]
    y = (random.uniform(size=rows) < 1 / (1 + np.exp(-f))).astype(int)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "classes.csv"
        np.savetxt(path, np.column_stack([x, y]), delimiter=",", header="a,b,y", comments="")
        command = [gpnb, "fit", str(path), "-c", "se", "--likelihood", "logit"]
        command += ["--method", "laplace", "--json"]
        env = os.environ | {"GOMAXPROCS": THREADS}
        ours = json.loads(subprocess.check_output(command, env=env))
        our_cpu = os.times().children_user + os.times().children_system

    # These starts are near the optimum, so scikit-learn needs no restarts.
    began, began_cpu = time.perf_counter(), time.process_time()
    peer = GaussianProcessClassifier(ConstantKernel(1.0) * RBF(1.0)).fit(x, y)
    seconds, cpu = time.perf_counter() - began, time.process_time() - began_cpu

    title = f"Logit by Laplace, {rows:,} rows, threads: {THREADS}"
    evidence = peer.log_marginal_likelihood_value_
    print(f"| {title} | Seconds | CPU seconds | Log evidence |")
    print("|---|---|---|---|")
    print(f"| gpnb | {ours['seconds']:.2f} | {our_cpu:.2f} | {ours['log_evidence']:.3f} |")
    print(f"| scikit-learn | {seconds:.2f} | {cpu:.2f} | {evidence:.3f} |")
    print(f"| Speed-up | {seconds / ours['seconds']:.1f} | {cpu / our_cpu:.1f} | |")


if __name__ == "__main__":
    main()
