"""Compare gpnb forecast with statsforecast's AutoETS, AutoTheta and AutoARIMA, on one thread each.

The data sets series.csv.gz and bikes.csv come from the folder in GPNB_DATA. gpnb is timed as a
whole command, with its reading and printing; the peers only once they are loaded and compiled.
"""

import argparse
import csv
import json
import os
import resource
import subprocess
import time
import warnings
from dataclasses import dataclass
from typing import Any

for name in "GOMAXPROCS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS":
    os.environ[name] = "1"

import competition  # noqa: E402
import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

Array = NDArray[np.float64]
PEERS = ["AutoETS", "AutoTheta", "AutoARIMA"]
BAND = ["lower", "median", "upper"]


@dataclass
class Forecast:
    band: Array  # the 2.5% quantile, the median and the 97.5% quantile, by lead
    seconds: float


warmed: set[str] = set()


def peer(model: str, y: Array, season: int, horizon: int, **regressors: Array) -> Forecast:
    from statsforecast import models

    if model not in warmed:
        warmed.add(model)
        peer(model, y, season, horizon, **regressors)
    began = time.process_time()
    method = getattr(models, model)(season_length=season)
    result = method.forecast(y=y, h=horizon, level=[95], **regressors)
    band = np.array([result["lo-95"], result["mean"], result["hi-95"]])
    return Forecast(band, time.process_time() - began)


def gpnb(program: str, rows: list[list[Any]], *flags: str) -> dict[str, Forecast]:
    """Returns the forecast of each series, by its name, with an equal share of the CPU time."""

    def spent() -> float:
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))

    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    began = spent()
    command = [program, "forecast", "-", "--json", *flags]
    lines = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    answers = [json.loads(line) for line in lines.splitlines()]
    seconds = (spent() - began) / len(answers)
    return {
        answer.get("group", ""): Forecast(
            np.array([[p[key] for p in answer["predictions"]] for key in BAND]), seconds
        )
        for answer in answers
    }


def scores(forecast: Forecast, past: Array, future: Array, season: int) -> list[float]:
    """Returns MASE, MSIS, the share inside the band in percent, and milliseconds."""
    lower, median, upper = forecast.band
    scale = np.abs(past[season:] - past[:-season]).mean()
    outside = np.maximum(lower - future, 0) + np.maximum(future - upper, 0)
    return [
        np.abs(future - median).mean() / scale,
        (upper - lower + 2 / 0.05 * outside).mean() / scale,
        100 * (outside == 0).mean(),
        1000 * forecast.seconds,
    ]


def show(title: str, results: dict[str, list[list[float]]]) -> None:
    print(f"\n{title:<44}{'MASE':>8}{'MSIS':>8}{'in band':>9}{'ms':>9}")
    for method, rows in results.items():
        mase, msis, inside, ms = np.mean(rows, axis=0)
        print(f"  {method:<42}{mase:8.3f}{msis:8.2f}{inside:8.1f}%{ms:9.1f}", flush=True)


def compete(program: str, half: str, every: int, peers: list[str]) -> None:
    everything = competition.read(half)
    for period, season in competition.SEASONS.items():
        chosen = [s for s in everything if s.period == period][::every]
        horizon = chosen[0].horizon
        rows: list[list[Any]] = [["series", "date", "y"]]
        for s in chosen:
            rows += [[s.name, *row] for row in zip(s.dates, s.y, strict=True)][:-horizon]
        own = gpnb(program, rows, "--by", "series", "--horizon", str(horizon))
        results: dict[str, list[list[float]]] = {}
        for s in chosen:
            past, future = np.array(s.y[:-horizon]), np.array(s.y[-horizon:])
            others = {model: peer(model, past, season, horizon) for model in peers}
            if len(others) > 1:
                band = np.mean([f.band for f in others.values()], axis=0)
                others["their average"] = Forecast(band, sum(f.seconds for f in others.values()))
            for method, forecast in {"gpnb": own[s.name], **others}.items():
                results.setdefault(method, []).append(scores(forecast, past, future, season))
        show(f"{len(chosen)} {period} series, {horizon} ahead", results)


def bikes(program: str, peers: list[str]) -> None:
    """Forecasts daily hires with their regressors, from origins on every day of the week."""
    origins, stride, horizon, week = 12, 22, 14, 7
    with competition.data_file("bikes.csv").open() as file:
        header, *rows = csv.reader(file)
    values = np.array([row[1:] for row in rows], dtype=float)
    x, y = values[:, :-1], values[:, -1]
    results: dict[str, list[list[float]]] = {}
    for k in range(origins):
        cut = len(y) - horizon - k * stride
        awaited = [[*row[:-1], ""] for row in rows[cut : cut + horizon]]
        table = [header, *rows[:cut], *awaited]
        forecasts = {"gpnb": gpnb(program, table, "-x", ",".join(header[:-1]))[""]}
        if "AutoARIMA" in peers:
            forecasts["AutoARIMA"] = peer(
                "AutoARIMA", y[:cut], week, horizon, X=x[:cut], X_future=x[cut : cut + horizon]
            )
        for method, forecast in forecasts.items():
            row = scores(forecast, y[:cut], y[cut : cut + horizon], week)
            results.setdefault(method, []).append(row)
    show(f"bikes.csv, {origins} origins, {horizon} ahead", results)


def hourly(program: str) -> None:
    """Forecasts a week of a load that has a daily, a weekly and a yearly season."""
    week = 168
    random = np.random.default_rng(1)
    hours = np.arange(5 * 8766 + week)
    working = hours // 24 % 7 < 5
    day = np.exp(-(((hours % 24 - 13) / 4) ** 2)) * np.where(working, 30, 12)
    weather = np.convolve(random.normal(size=len(hours)), 0.97 ** np.arange(300))[: len(hours)]
    y = 100 + hours / 4000 + day + 15 * np.cos(2 * np.pi * hours / 8766) + weather
    y += random.normal(size=len(hours))
    times = np.datetime64("2018-01-01T00:00") + hours.astype("timedelta64[h]")
    rows: list[list[Any]] = [["time", "load"], *map(list, zip(times, y, strict=True))]
    forecast = gpnb(program, rows[:-week], "--horizon", "1w")[""]
    results = {"gpnb": [scores(forecast, y[:-week], y[-week:], 24)]}
    show("five years of hours, three seasons", results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpnb")
    parser.add_argument("--every", type=int, default=1, help="take every so many series")
    parser.add_argument("--half", choices=["report", "learn"], default="report")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parts = ["series", "bikes", "hourly"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for part, file in ("series", "series.csv.gz"), ("bikes", "bikes.csv"):
        if part in args.only and not competition.data_file(file).exists():
            print(f"Skipping {file}: name a folder that has it with DATA=.")
            args.only.remove(part)
    if "series" in args.only:
        compete(args.gpnb, args.half, args.every, args.peers)
    if "bikes" in args.only:
        bikes(args.gpnb, args.peers)
    if "hourly" in args.only:
        hourly(args.gpnb)


if __name__ == "__main__":
    main()
