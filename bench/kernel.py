"""Compares the kernel with ipykernel, both driven by jupyter_client.

Usage: kernel.py PATH_TO_GPNB

ipykernel imports scikit-learn and matplotlib before it counts as ready, since
gpnb has its library and plots loaded from the start.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from statistics import median

import psutil
from jupyter_client import BlockingKernelClient, KernelManager

STARTS = 5
TRIVIAL_CELLS = 200
LONG_RUN = 2000


@dataclass
class Language:
    kernel: str
    first_cell: str
    assignment: str


GO = Language("gpnb", "1", "v{n} := {n}")
PYTHON = Language("python3", "import sklearn.gaussian_process, matplotlib.pyplot", "v{n} = {n}")


@dataclass
class Kernel:
    client: BlockingKernelClient
    process: psutil.Process

    def run(self, code: str) -> float:
        """Returns the seconds from sending a cell until the kernel is idle again."""
        start = time.perf_counter()
        request = self.client.execute(code)
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            idle = message["content"].get("execution_state") == "idle"
            if idle and message["parent_header"].get("msg_id") == request:
                break
        seconds = time.perf_counter() - start
        while (reply := self.client.get_shell_msg(timeout=120))["msg_type"] != "execute_reply":
            pass
        if reply["content"]["status"] != "ok":
            raise RuntimeError(f"{code}: {reply['content']}")
        return seconds

    def megabytes(self) -> float:
        """Returns the resident memory, with what a child process does not share."""
        private = sum(child.memory_full_info().uss for child in self.process.children())
        return float(self.process.memory_info().rss + private) / 1e6


@contextmanager
def started(language: Language) -> Iterator[Kernel]:
    manager = KernelManager(kernel_name=language.kernel)
    manager.start_kernel(stderr=subprocess.DEVNULL)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        kernel = Kernel(client, psutil.Process(manager.provisioner.pid))
        kernel.run(language.first_cell)
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def measure_start(language: Language) -> tuple[float, float, float]:
    """Returns seconds until ready, milliseconds for a trivial cell, and idle megabytes."""
    start = time.perf_counter()
    with started(language) as kernel:
        ready = time.perf_counter() - start
        megabytes = kernel.megabytes()
        trivial = median(kernel.run("1 + 1") for _ in range(TRIVIAL_CELLS))
    return ready, 1e3 * trivial, megabytes


def report_long_run(language: Language) -> None:
    """Compares a kernel that has run many cells with a fresh one, in turns."""
    cells = (language.assignment.format(n=n) for n in count())
    with started(language) as old, started(language) as fresh:
        for _ in range(LONG_RUN):
            old.run(next(cells))
        pairs = [(old.run(next(cells)), fresh.run(next(cells))) for _ in range(TRIVIAL_CELLS)]
        late, early = (1e3 * median(side) for side in zip(*pairs, strict=True))
        print(
            f"{language.kernel} after {LONG_RUN} declarations: {late:.2f} ms a cell, "
            f"{late / early:.2f} times a fresh kernel's; {old.megabytes():.0f} MB"
        )


def main(gpnb: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["JUPYTER_DATA_DIR"] = os.environ["IPYTHONDIR"] = home
        subprocess.run([gpnb, "install"], check=True, stdout=subprocess.DEVNULL)

        # Taking turns spreads any load on the machine over both.
        pairs = [(measure_start(GO), measure_start(PYTHON)) for _ in range(STARTS)]
        print(f"{f'median of {STARTS} starts':20}{'gpnb':>10}{'ipykernel':>11}{'ratio':>8}")
        for i, name in enumerate(["ready (s)", "trivial cell (ms)", "idle memory (MB)"]):
            go, python = (median(pair[side][i] for pair in pairs) for side in (0, 1))
            print(f"{name:20}{go:10.2f}{python:11.2f}{python / go:7.1f}x")
        report_long_run(GO)
        report_long_run(PYTHON)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
