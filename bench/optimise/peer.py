"""Runs Optuna or BoTorch for bench/optimise, which evaluates the functions. Lines are JSON."""

import json
import math
import sys
import time
import warnings
from typing import Any

import optuna
import torch
from botorch.acquisition import qLogNoisyExpectedImprovement
from botorch.acquisition.analytic import LogConstrainedExpectedImprovement, LogExpectedImprovement
from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from gpytorch.mlls import ExactMarginalLogLikelihood

Json = dict[str, Any]


def evaluate(x: list[float]) -> list[float]:
    print(json.dumps({"X": x}), flush=True)
    y: list[float] = json.loads(input())
    return y


def distribution(side: Json) -> Any:
    if side["Choices"]:
        return optuna.distributions.CategoricalDistribution(range(side["Choices"]))
    if side["Whole"]:
        return optuna.distributions.IntDistribution(side["Lo"], side["Hi"])
    return optuna.distributions.FloatDistribution(side["Lo"], side["Hi"], log=side["Log"])


def run_optuna(r: Json) -> list[float]:
    m = r["Objectives"]
    kind = {"optuna-tpe": optuna.samplers.TPESampler, "optuna-gp": optuna.samplers.GPSampler}
    limits = (lambda trial: trial.user_attrs["limits"]) if r["Limits"] else None
    sampler = kind[r["Method"]](seed=r["Seed"], constraints_func=limits)
    study = optuna.create_study(directions=["minimize"] * m, sampler=sampler)
    space = {f"x{j}": distribution(side) for j, side in enumerate(r["Space"])}
    for x, y in zip(r["X"] or [], r["Y"] or [], strict=True):
        params = dict(zip(space, x, strict=True))
        study.add_trial(optuna.create_trial(params=params, distributions=space, values=y))
    for _ in range(r["Budget"]):
        trial = study.ask(space)
        y = evaluate([trial.params[name] for name in space])
        trial.set_user_attr("limits", y[m:])
        study.tell(trial, y[:m])
    return [study.best_params[name] for name in space] if r["Noisy"] else []


def decode(space: list[Json], u: Any) -> tuple[list[float], Any]:
    """Returns the setting nearest to a point of the cube, and that setting's own point."""
    x: list[float] = []
    rounded = u.clone()
    j = 0
    for side in space:
        lo, hi, width = side["Lo"], side["Hi"], side["Choices"] or 1
        if side["Choices"]:
            x.append(int(u[j : j + width].argmax()))
            rounded[j : j + width] = torch.eye(width)[int(x[-1])]
        elif side["Whole"]:
            x.append(round(lo + float(u[j]) * (hi - lo)))
            rounded[j] = (x[-1] - lo) / (hi - lo)
        elif side["Log"]:
            x.append(lo * math.pow(hi / lo, float(u[j])))
        else:
            x.append(lo + float(u[j]) * (hi - lo))
        j += width
    return x, rounded


def fitted(us: list[Any], ys: list[list[float]]) -> Any:
    model = SingleTaskGP(torch.stack(us), -torch.tensor(ys))  # BoTorch maximises
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model


def acquisition(r: Json, us: list[Any], ys: list[list[float]]) -> Any:
    """Log expected improvement: in closed form where there is one, and else by Monte Carlo."""
    model, seen = fitted(us, ys), torch.stack(us)
    if r["Objectives"] > 1:
        reference = [-v for v in r["Reference"]]
        return qLogNoisyExpectedHypervolumeImprovement(model, reference, seen, prune_baseline=True)
    if r["Noisy"]:
        return qLogNoisyExpectedImprovement(model, seen)
    feasible = [-y[0] for y in ys if all(limit <= 0 for limit in y[1:])]
    best = max(feasible, default=min(-y[0] for y in ys))
    if not r["Limits"]:
        return LogExpectedImprovement(model, best)
    limits = {1 + k: (0.0, None) for k in range(r["Limits"])}
    return LogConstrainedExpectedImprovement(model, best, 0, limits)


def run_botorch(r: Json) -> list[float]:
    """Choices are one-hot and integers are rounded. The opening is as long as gpnb's."""
    torch.manual_seed(r["Seed"])
    space = r["Space"]
    d = sum(side["Choices"] or 1 for side in space)
    opening = min(2 * len(space) + 3, len(space) // 2 + 12)
    sobol = torch.quasirandom.SobolEngine(d, scramble=True, seed=r["Seed"])
    cube = torch.stack([torch.zeros(d), torch.ones(d)])
    xs, ys = r["X"] or [], r["Y"] or []
    us = [torch.tensor(x) for x in xs]
    for _ in range(r["Budget"]):
        if len(us) < opening:
            u = sobol.draw(1, dtype=torch.float64)
        else:
            u, _ = optimize_acqf(acquisition(r, us, ys), cube, 1, num_restarts=10, raw_samples=512)
        x, rounded = decode(space, u[0].detach())
        xs.append(x)
        us.append(rounded)
        ys.append(evaluate(x))
    if not r["Noisy"]:
        return []
    best: list[float] = xs[int(fitted(us, ys).posterior(torch.stack(us)).mean.argmax())]
    return best


def main() -> None:
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    torch.set_default_dtype(torch.float64)
    for line in sys.stdin:
        r = json.loads(line)
        start = time.process_time()
        best = run_botorch(r) if r["Method"] == "botorch" else run_optuna(r)
        print(json.dumps({"Best": best, "Seconds": time.process_time() - start}), flush=True)


if __name__ == "__main__":
    main()
