"""Scores the default fit of large maps and tables, beside gstat and scikit-learn.

Usage: spatial.py PATH_TO_GPNB PATH_TO_RSCRIPT [modis|protein|growth]

gpnb gets only the names of the columns, and its figures are those of the whole
command. modis.csv.gz and protein.csv.gz are in the folder that GPNB_DATA names.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3  # in the units of ru_maxrss


@dataclass
class Cost:
    seconds: float
    cpu: float
    megabytes: float


def run(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / MEGABYTE)


@dataclass
class Task:
    """Rows to fit and rows to predict, whose last column is y, as files in a folder."""

    title: str
    folder: Path
    inputs: list[str]
    train: Any
    test: Any

    def path(self, name: str) -> str:
        return str(self.folder / f"{name}.csv")

    def write(self) -> None:
        header = ",".join([*self.inputs, "y"])
        for name, rows in ("train", self.train), ("test", self.test):
            np.savetxt(self.path(name), rows, "%.12g", ",", header=header, comments="")

    def score(self, tool: str, command: list[str]) -> Cost:
        """Runs a command that writes the mean and the 95% interval to out.csv."""
        cost = run(command)
        out, y = np.genfromtxt(self.path("out"), delimiter=",", names=True), self.test[:, -1]
        covered = np.mean((out["lower"] <= y) & (y <= out["upper"]))
        self.report(tool, out["mean"], f"{covered:.1%}", cost, f"{cost.megabytes:.0f}")
        return cost

    def report(self, tool: str, mean: Any, coverage: str, cost: Cost, memory: str) -> None:
        rmse = np.sqrt(np.mean((mean - self.test[:, -1]) ** 2))
        times = f"{cost.seconds:.0f} | {cost.cpu:.0f}"
        figures = f"{rmse:.3f} | {coverage} | {times} | {memory}"
        print(f"| {self.title} | {tool} | {figures} |", flush=True)

    def gpnb(self) -> Cost:
        self.write()
        columns = ["-x", ",".join(self.inputs), "-y", "y"]
        points = ["--at", self.path("test"), "-o", self.path("out")]
        return self.score("gpnb", [sys.argv[1], "fit", self.path("train"), *columns, *points])


def real(folder: Path, name: str, inputs: list[str]) -> Task | None:
    """Reads a table with the inputs, then y, and then a column that marks the held-out rows."""
    path = Path(os.environ.get("GPNB_DATA", ""), f"{name}.csv.gz")
    if not path.is_file():
        print(f"Skipped: set GPNB_DATA to a folder that holds {path.name}.", file=sys.stderr)
        return None
    data = np.loadtxt(path, delimiter=",", skiprows=1)
    rows, held_out = data[:, : len(inputs) + 1], data[:, len(inputs) + 1] == 1
    return Task(name, folder, inputs, rows[~held_out], rows[held_out])


def modis(folder: Path) -> None:
    task = real(folder, "modis", ["lon", "lat"])
    if task is None:
        return
    task.gpnb()
    script = str(Path(__file__).with_suffix(".R"))
    files = [task.path(name) for name in ("train", "test", "out")]
    task.score("gstat", [sys.argv[2], script, *files])


def protein(folder: Path) -> None:
    from sklearn.ensemble import HistGradientBoostingRegressor

    task = real(folder, "protein", [f"x{j}" for j in range(9)])
    if task is None:
        return
    task.gpnb()
    start, cpu = time.perf_counter(), time.process_time()
    peer = HistGradientBoostingRegressor(max_iter=500, random_state=1)
    mean = peer.fit(task.train[:, :-1], task.train[:, -1]).predict(task.test[:, :-1])
    cost = Cost(time.perf_counter() - start, time.process_time() - cpu, 0)
    task.report("scikit-learn's histogram boosting", mean, "", cost, "")


def surface(n: int) -> Any:
    """Returns noisy heights of a rough surface, whose places are always as dense."""
    rng = np.random.default_rng(1)
    waves = rng.normal(size=(300, 2)) / np.abs(rng.normal(size=(300, 1))) / 0.2
    places = rng.random((n, 2)) * np.sqrt(n / 100_000)
    y = 0.1 * rng.normal(size=n)
    for phase, wave in enumerate(waves):
        y += np.sqrt(2 / len(waves)) * np.cos(places @ wave + phase)
    return np.column_stack([places, y])


def growth(folder: Path) -> None:
    costs = []
    for n in 100_000, 1_000_000:
        rows = surface(n + n // 10)
        costs.append(Task(f"{n:,} places", folder, ["lon", "lat"], rows[:n], rows[n:]).gpnb())
    small, large = costs
    print(
        f"\nTen times the rows take {large.cpu / small.cpu:.1f} times the CPU time "
        f"and {large.megabytes / small.megabytes:.1f} times the memory."
    )


def main() -> None:
    parts = {"modis": modis, "protein": protein, "growth": growth}
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(parts):
        sys.exit(__doc__)
    print("| Data | Tool | RMSE | Coverage of 95% | Seconds | CPU seconds | MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name in sys.argv[3:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
