"""Compares table.Read with pandas.read_csv on files of ten columns.

Usage: read.py PATH_TO_BUILT_BENCH_READ

Each reading is a process of its own, so that its peak memory can be had. Time
is that of the reading alone. Memory is the peak above that of the same program
on a file of a few rows. pandas is told the separator, the decimal mark and
which column holds dates; gpnb has to find them.
"""

import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

MILLION = 1_000_000
BLOCK = 20_000  # rows are made once and repeated
REPEATS = 3

PANDAS = """
import sys, time, pandas
start = time.perf_counter()
frame = pandas.read_csv(sys.argv[1], {options})
print(time.perf_counter() - start, len(frame), frame.iloc[:, -1].sum())
"""


def numbers(rng: random.Random, n: int, spec: str) -> list[str]:
    return [format(rng.gauss(0, 100), spec) for _ in range(n)]


def mixed(rng: random.Random) -> list[str]:
    when = datetime.fromtimestamp(rng.randrange(2 * 10**9), UTC)
    return [f"{when:%Y-%m-%d %H:%M:%S}", rng.choice(["oak", "ash", "elm"]), *numbers(rng, 8, ".4f")]


@dataclass
class Case:
    name: str
    rows: int
    row: Callable[[random.Random], list[str]]
    separator: str = ","
    options: str = ""

    def write(self, path: Path, rows: int) -> None:
        rng = random.Random(1)
        size = min(rows, BLOCK)
        block = "".join(self.separator.join(self.row(rng)) + "\n" for _ in range(size))
        with path.open("w") as file:
            file.write(self.separator.join(f"c{j}" for j in range(10)) + "\n")
            for _ in range(rows // size):
                file.write(block)


CASES = [
    Case("4 decimals", MILLION, lambda rng: numbers(rng, 10, ".4f")),
    Case("4 decimals", 10 * MILLION, lambda rng: numbers(rng, 10, ".4f")),
    Case("17 digits", MILLION, lambda rng: numbers(rng, 10, ".17g")),
    Case("dates and labels", MILLION, mixed, options="parse_dates=[0]"),
    Case(
        "decimal commas",
        MILLION,
        lambda rng: [n.replace(".", ",") for n in numbers(rng, 10, ".4f")],
        separator=";",
        options="sep=';', decimal=','",
    ),
]


@dataclass
class Reading:
    seconds: float
    megabytes: float
    rows: int
    total: float


def read(command: list[str], path: Path) -> Reading:
    with subprocess.Popen([*command, str(path)], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command[0]} failed on {path}")
    seconds, rows, total = output.split()
    unit = 1 if sys.platform == "darwin" else 1024
    return Reading(float(seconds), usage.ru_maxrss * unit / 1e6, int(rows), float(total))


def compare(case: Case, program: str, path: Path) -> tuple[Reading, Reading]:
    """Returns the best readings by gpnb and by pandas, which take turns."""
    commands = [[program], [sys.executable, "-c", PANDAS.format(options=case.options)]]
    case.write(path, 5)
    idle = [read(command, path).megabytes for command in commands]
    case.write(path, case.rows)
    turns = [[read(command, path) for command in commands] for _ in range(REPEATS)]
    ours, theirs = (min(runs, key=lambda run: run.seconds) for runs in zip(*turns, strict=True))
    if ours.rows != theirs.rows or not math.isclose(ours.total, theirs.total, rel_tol=1e-6):
        raise RuntimeError(f"{case.name}: gpnb read {ours} but pandas read {theirs}")
    ours.megabytes -= idle[0]
    theirs.megabytes -= idle[1]
    return ours, theirs


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"{'':18}{'rows':>11}{'gpnb s':>9}{'pandas s':>10}{'ratio':>7}", end="")
    print(f"{'gpnb MB':>10}{'pandas MB':>11}{'ratio':>7}")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            a, b = compare(case, os.path.abspath(sys.argv[1]), Path(folder, "data.csv"))
            results.append(a)
            print(
                f"{case.name:18}{case.rows:11,}"
                f"{a.seconds:9.2f}{b.seconds:10.2f}{a.seconds / b.seconds:7.2f}"
                f"{a.megabytes:10.0f}{b.megabytes:11.0f}{a.megabytes / b.megabytes:7.2f}",
                flush=True,
            )
    small, large = results[:2]
    print(
        f"Ten times the rows take {large.seconds / small.seconds:.1f} times the time "
        f"and {large.megabytes / small.megabytes:.1f} times the memory."
    )


if __name__ == "__main__":
    main()
