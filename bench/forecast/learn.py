"""Learn the priors of gp.Forecast on one half of the series in GPNB_DATA, and write them as Go.

Usage: learn.py SAMPLER OUT.go

The sampler gives, for each series, many values of the parameters with the forecast of each.
Other priors only change their weights, so the priors can be moved by gradient descent on the
scores of the forecasts themselves: MASE, MSIS, coverage and log density. That holds only near the
priors that were sampled under, so each round is kept short, and the next samples afresh.
"""

import json
import math
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import competition
import numpy as np
import torch
from torch import Tensor
from torch.special import ndtr, ndtri

TRANSFORMS = {"none": 1.0, "sqrt": 0.5, "log": 0.0}  # as powers
NAMES = ["Noise", "Line", "Walk", "Slope", "SlopeLength", "Swing", "SwingLength"]
LEVELS = torch.tensor([0.025, 0.5, 0.975])
COVERAGE = 0.95
ROUNDS, POINTS = 2, 160
LEAST_SIGMA = 0.6  # so that the rows of an unusual series still count


@dataclass
class Priors:
    mu: Tensor
    spare: Tensor  # the logarithm of sigma less its least
    bias: Tensor
    logit: Tensor  # of the temper

    @property
    def sigma(self) -> Tensor:
        return LEAST_SIGMA + self.spare.exp()

    def tensors(self) -> list[Tensor]:
        return [self.mu, self.spare, self.bias, self.logit]


def first_guess(season: int) -> Priors:
    """Centres the priors on round shares of the roughness, and on a few steps."""
    slope, length = 0.5 / season**0.85, 2 * season**0.5
    mu = [math.log(centre) for centre in (0.25, slope, 0.3, slope, length, 0.4, length)]
    sigma = [1.0] * len(mu)
    if season > 1:
        mu += [0, 0, math.log(60 * season)]
        sigma += [1.4, 0.8, 1.2]
    spare = (torch.tensor(sigma) - LEAST_SIGMA).log()
    return Priors(torch.tensor(mu), spare, torch.zeros(len(TRANSFORMS)), torch.tensor(-0.5))


def forward(y: Tensor, power: float) -> Tensor:
    return y.log() if power == 0 else y.pow(power)


class Sample:
    """The sampler's answer for some series, with tensors by series, transform, point and lead."""

    def __init__(
        self, sampler: str, season: int, series: list[competition.Series], priors: Priors
    ) -> None:
        h, d = series[0].horizon, len(priors.mu)
        pairs = zip(priors.mu.tolist(), priors.sigma.tolist(), strict=True)
        problem = {
            "Priors": {"Season": season, "Priors": [{"Mu": m, "Sigma": s} for m, s in pairs]},
            "Horizon": h,
            "Points": POINTS,
            "Series": [{"Dates": s.dates[:-h], "Y": s.y[:-h]} for s in series],
        }
        text = json.dumps(problem).encode()
        answer = subprocess.run([sampler], input=text, stdout=subprocess.PIPE, check=True).stdout
        numbers = torch.from_numpy(np.frombuffer(answer, np.float32).copy())
        numbers = numbers.view(len(series), len(TRANSFORMS), -1)
        usable = numbers[:, 0, 0].isfinite()
        series = [s for s, use in zip(series, usable, strict=True) if use]
        self.log_evidence = numbers[usable, :, 0]
        points = numbers[usable, :, 1:].unflatten(-1, (POINTS, -1))
        log_weight, self.x, self.mean, variance = points.split([1, d, h, h], -1)
        self.log_weight, self.sd = log_weight[..., 0], variance.sqrt()
        self.y = torch.tensor([s.y[-h:] for s in series])
        pasts = [np.array(s.y[:-h]) for s in series]
        self.scale = torch.tensor([float(abs(y[season:] - y[:-season]).mean()) for y in pasts])
        self.linearise(priors)

    def weights(self, priors: Priors) -> Tensor:
        z = (self.x - priors.mu) / priors.sigma
        log_prior = -(z * z / 2 + (priors.sigma * math.sqrt(2 * math.pi)).log()).sum(-1)
        logs = self.log_weight + log_prior
        log_evidence = self.log_evidence + logs.logsumexp(-1)
        shares = (priors.logit.sigmoid() * log_evidence + priors.bias).softmax(-1)
        return shares[..., None] * logs.log_softmax(-1).clamp(min=-30).exp()

    def standardise(self, y: Tensor) -> Tensor:
        z = torch.stack([forward(y, power) for power in TRANSFORMS.values()], 1)
        return (z[:, :, None] - self.mean) / self.sd

    def linearise(self, priors: Priors) -> None:
        """Finds the quantiles, and each point's cdf there, by which other weights move them."""
        weights = self.weights(priors)[..., None]
        slopes = [self.y ** (power - 1) * (power or 1) for power in TRANSFORMS.values()]
        jacobian = torch.stack(slopes, 1)[:, :, None] * self.scale[:, None, None, None]
        z = self.standardise(self.y)
        density = (-z * z / 2).clamp(min=-30).exp() * jacobian / self.sd / math.sqrt(2 * math.pi)

        def cdf(log_y: Tensor) -> Tensor:
            return (weights * ndtr(self.standardise(log_y.exp()))).sum((1, 2))

        quantiles, spreads = [], []
        for level in LEVELS:
            middle, step = self.y.log(), 4.0
            while step > 1e-4:
                middle, step = middle + step * (level - cdf(middle)).sign(), step / 2
            nudge = (0.2 * self.scale[:, None] / middle.exp()).clamp(max=0.2)
            gained = ndtri(cdf(middle + nudge).clamp(1e-5, 1 - 1e-5)) - ndtri(level)
            quantiles.append(middle.exp())
            spreads.append(middle.exp() * nudge.expm1() / gained.clamp(min=0.01))
        self.quantiles, self.spreads = torch.stack(quantiles, 1), torch.stack(spreads, 1)
        parts = [ndtr(self.standardise(q)) for q in quantiles] + [density]
        self.parts = torch.cat(parts, -1).flatten(1, 2)
        self.origin = ndtri(self.mix(priors)[:, :3])

    def mix(self, priors: Priors) -> Tensor:
        mixed = self.weights(priors).flatten(1)[:, None] @ self.parts
        cdfs, density = mixed.view(len(self.y), 4, -1).split([3, 1], 1)
        return torch.cat([cdfs.clamp(1e-4, 1 - 1e-4), density], 1)

    def scores(self, priors: Priors) -> Tensor:
        """Returns the mean MASE, MSIS, smoothed coverage and log density."""
        mixed, y = self.mix(priors), self.y
        moved = self.quantiles + (self.origin - ndtri(mixed[:, :3])) * self.spreads
        lower, median, upper = moved.unbind(1)
        interval = upper - lower + 2 / (1 - COVERAGE) * ((lower - y).relu() + (y - upper).relu())
        blur = 0.1 * self.spreads[:, 1]
        inside = ((y - lower) / blur).sigmoid() * ((upper - y) / blur).sigmoid()
        scale = self.scale[:, None]
        rows = [(median - y).abs() / scale, interval / scale, inside, (mixed[:, 3] + 1e-4).log()]
        return torch.stack(rows).mean((1, 2))


def improve(sample: Sample, start: Priors) -> Priors:
    """Descends on the scores, summed over the series, under a pull towards the start."""
    pull, coverage_weight = 8, 500
    priors = Priors(*(t.clone().requires_grad_() for t in start.tensors()))
    first = sample.scores(start)
    optimiser = torch.optim.LBFGS(priors.tensors(), max_iter=15, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        mase, msis, inside, log_density = sample.scores(priors)
        value = mase / first[0] + (msis / first[1] - log_density) / 2
        value = value + coverage_weight * (COVERAGE - inside).relu() ** 2
        moves = zip(priors.tensors(), start.tensors(), strict=True)
        value = len(sample.y) * value + pull / 2 * sum(((a - b) ** 2).sum() for a, b in moves)
        value.backward()
        return value

    optimiser.step(loss)
    return Priors(*(t.detach() for t in priors.tensors()))


def with_earlier(series: list[competition.Series], season: int) -> list[competition.Series]:
    """Adds each series as it stood one horizon earlier, unless there are many or it is short."""
    h, many = series[0].horizon, 500
    long = [s for s in series if len(s.y) - 2 * h >= max(10, 3 * season) and len(series) < many]
    return series + [competition.Series(s.name, s.period, s.dates[:-h], s.y[:-h], h) for s in long]


def as_go(season: int, count: int, priors: Priors) -> str:
    names = [f"structural.{name}: " for name in NAMES] + [""] * 3
    rows = zip(names, priors.mu.tolist(), priors.sigma.tolist(), strict=False)
    biases = zip(TRANSFORMS, priors.bias.tolist(), strict=True)
    lines = [
        f"{{ // from {count} series",
        f"Season: {season},",
        "Priors: []structural.Prior{",
        *(f"{name}{{Mu: {mu:.2f}, Sigma: {sigma:.2f}}}," for name, mu, sigma in rows),
        "},",
        f"Temper: {priors.logit.sigmoid():.2f},",
        "Bias: map[string]float64{" + ", ".join(f'"{t}": {b:.2f}' for t, b in biases) + "},",
        "},",
    ]
    return "\n".join(lines) + "\n"


HEAD = """// Code generated by make forecast-priors. DO NOT EDIT.

package forecast

import "github.com/gpnb/gpnb/gplib/internal/structural"

// learnt were fitted by bench/forecast/learn.py to every other series of those from the M1 and
// M3 competitions (Makridakis and others 1982; Makridakis and Hibon 2000).
var learnt = []Learnt{
"""


def main(sampler: str, out: str) -> None:
    torch.set_num_threads(1)
    half, text = competition.read("learn"), HEAD
    for period, season in competition.SEASONS.items():
        series = [s for s in half if s.period == period]
        priors = first_guess(season)
        for _ in range(ROUNDS):
            sample = Sample(sampler, season, with_earlier(series, season), priors)
            before = sample.scores(priors).numpy().round(3)
            priors = improve(sample, priors)
            after = sample.scores(priors).numpy().round(3)
            print(f"{len(sample.y)} {period} forecasts: from {before} to {after}", flush=True)
        text += as_go(season, len(series), priors)
    Path(out).write_text(text + "}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
