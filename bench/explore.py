"""Times gp.Explore from a slider's message to the new picture, through jupyter_client.

Usage: explore.py PATH_TO_GPNB

The peer is what a Python user would put behind a slider: scikit-learn at fixed
parameters, and a matplotlib picture of the same size. It runs in this process,
so it pays for no messages.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from statistics import median, quantiles
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from kernel import GO, Kernel, started

MOVES = 40
TARGET_MS = 100
TOY_X = np.array([-1.5, -1, -0.75, -0.4, -0.25, 0])
TOY_Y = np.array([-1.65, -1.1, -0.33, 0.22, 0.55, 0.88])

SET_UP = """
toy, co2 := gp.Data("toy"), gp.Data("co2")
x, y := make([]float64, 2000), make([]float64, 2000)
for i := range x {
    x[i] = float64(i) / 200
    y[i] = math.Sin(x[i]) + 0.1*math.Sin(float64(i*i))
}"""
CASES = {
    "toy data, 6 rows": 'gp.Explore("se+noise", toy.Col("x"), toy.Col("y"))',
    "prior, no data": 'gp.Explore("se")',
    "co2, 521 rows": 'gp.Explore("se+periodic(p=1)+noise", co2.Col("year"), co2.Col("ppm"))',
    "2,000 rows": 'gp.Explore("se(l=1,sf=1)+noise(sn=0.1)", x, y)',
}


def messages_until_idle(kernel: Kernel, request: str) -> list[dict[str, Any]]:
    """Returns what is published until a request is done, each with its time of arrival."""
    messages = []
    while True:
        message = kernel.client.get_iopub_msg(timeout=120)
        messages.append(message | {"arrived": time.perf_counter()})
        idle = message["content"].get("execution_state") == "idle"
        if idle and message["parent_header"].get("msg_id") == request:
            return messages


def first_slider(kernel: Kernel, code: str) -> tuple[str, list[float]]:
    """Runs a cell, and returns its first slider with values from end to end."""
    for message in messages_until_idle(kernel, kernel.client.execute(code)):
        state = message["content"].get("data", {}).get("state", {})
        if state.get("_model_name") == "FloatLogSliderModel":
            values = np.logspace(state["min"], state["max"], MOVES).tolist()
            return message["content"]["comm_id"], values
    raise RuntimeError(f"{code} made no slider")


def drag(kernel: Kernel, slider: str, values: list[float]) -> tuple[float, int]:
    """Sends moves without waiting. Returns milliseconds to the last picture, and how many came."""
    start = time.perf_counter()
    for value in values:
        data = {"method": "update", "state": {"value": value}, "buffer_paths": []}
        message = kernel.client.session.msg("comm_msg", {"comm_id": slider, "data": data})
        kernel.client.shell_channel.send(message)
    pictures = [m for m in messages_until_idle(kernel, message["msg_id"]) if m["buffers"]]
    if not pictures or bytes(pictures[-1]["buffers"][0][1:4]) != b"PNG":
        raise RuntimeError(f"no picture came for {values[-1]}")
    return 1e3 * (pictures[-1]["arrived"] - start), len(pictures)


def peer_redraw(length: float) -> float:
    start = time.perf_counter()
    grid = np.linspace(-1.6, 0.1, 401)
    model = GaussianProcessRegressor(1.6 * RBF(length) + WhiteKernel(0.09), optimizer=None)
    mean, sd = model.fit(TOY_X[:, None], TOY_Y).predict(grid[:, None], return_std=True)
    figure = Figure(figsize=(5.6, 3.6), dpi=200)
    axes = figure.subplots()
    axes.fill_between(grid, mean - 1.96 * sd, mean + 1.96 * sd, alpha=0.2, label="95% band")
    axes.plot(grid, mean, label="mean")
    axes.plot(TOY_X, TOY_Y, "ko", label="data")
    axes.set(title=f"log evidence {model.log_marginal_likelihood():.2f}", xlabel="x", ylabel="y")
    axes.legend(loc="upper left")
    figure.savefig(io.BytesIO(), format="png")
    return 1e3 * (time.perf_counter() - start)


def report(name: str, times: list[float]) -> float:
    print(f"{name:44}{median(times):8.1f}{quantiles(times, n=20)[-1]:8.1f}")
    return median(times)


def main(gpnb: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["JUPYTER_DATA_DIR"] = home
        subprocess.run([gpnb, "install"], check=True, stdout=subprocess.DEVNULL)
        with started(GO) as kernel:
            kernel.run(SET_UP)
            print(f"{f'ms for a redraw, over {MOVES} positions':44}{'median':>8}{'95%':>8}")
            medians = []
            for name, code in CASES.items():
                slider, values = first_slider(kernel, code)
                medians.append(report(name, [drag(kernel, slider, [v])[0] for v in values]))
            slider, values = first_slider(kernel, CASES["toy data, 6 rows"])
            burst, pictures = drag(kernel, slider, values)
    peer = report("toy data, scikit-learn and matplotlib", [peer_redraw(v) for v in values])
    print(f"toy data: {peer / medians[0]:.1f} times as fast; the target is under {TARGET_MS} ms")
    print(f"{MOVES} moves sent at once: {pictures} pictures, the last after {burst:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
