"""Times a hand-written Metropolis loop: compiled, added by gpnb build, in a cell, and in CPython.

Usage: metropolis.py PATH_TO_GPNB

Times are CPU seconds of whole processes, with their start. The slow ways take fewer steps.
"""

import math
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

PROGRAM = Path(__file__).parent / "metropolis"
ROUNDS = 5
FAST_STEPS = 20_000_000
SLOW_STEPS = 200_000


def metropolis(steps: int) -> float:
    """sampler.Metropolis, line for line."""
    data = [3 + math.sin(i) for i in range(20)]

    def log_density(mean: float, log_sd: float) -> float:
        squares = 0.0
        for y in data:
            squares += (y - mean) * (y - mean)
        return -len(data) * log_sd - 0.5 * squares * math.exp(-2 * log_sd)

    rng = random.Random(1)
    mean, log_sd, total = 3.0, 0.0, 0.0
    current = log_density(mean, log_sd)
    for _ in range(steps):
        new_mean = mean + 0.3 * rng.gauss(0, 1)
        new_log_sd = log_sd + 0.3 * rng.gauss(0, 1)
        proposed = log_density(new_mean, new_log_sd)
        if rng.random() < math.exp(proposed - current):
            mean, log_sd, current = new_mean, new_log_sd, proposed
        total += mean
    return total / steps


def output(*command: str | Path) -> float:
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def cpu_seconds() -> float:
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def compare(gpnb: str, scratch: Path) -> None:
    compiled, built = scratch / "compiled", scratch / "gpnb"
    subprocess.run(["go", "build", "-o", compiled, "."], cwd=PROGRAM, check=True)
    build: list[str | Path] = [gpnb, "build", "--with", PROGRAM / "sampler", "-o", built]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    source = (PROGRAM / "sampler/sampler.go").read_text().partition("package sampler\n")[2]

    def cell(code: str) -> float:
        (scratch / "cell.go").write_text(code)
        return output(built, "run", scratch / "cell.go")

    added = 'import "local/sampler"\nsampler.Metropolis({})'
    ways: dict[str, tuple[int, Callable[[int], float]]] = {
        "compiled Go": (FAST_STEPS, lambda n: output(compiled, f"-steps={n}")),
        "added package": (FAST_STEPS, lambda n: cell(added.format(n))),
        "interpreted cell": (SLOW_STEPS, lambda n: cell(f"{source}\nMetropolis({n})")),
        "CPython": (SLOW_STEPS, metropolis),
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    means = {}
    for _ in range(ROUNDS):  # taking turns spreads any load over all
        for name, (steps, run) in ways.items():
            start = cpu_seconds()
            means[name] = run(steps)
            times[name].append(1e6 * (cpu_seconds() - start) / steps)

    print(f"{f'median of {ROUNDS}':18}{'s a million steps':>18}{'ratio':>8}{'mean':>8}")
    for name, seconds in times.items():
        ratio = median(a / b for a, b in zip(seconds, times["compiled Go"], strict=True))
        print(f"{name:18}{median(seconds):18.3f}{ratio:8.2f}{means[name]:8.4f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        compare(sys.argv[1], Path(folder))
