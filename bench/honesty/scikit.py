"""Scores scikit-learn on the problems that arrive as JSON on standard input."""

import json
import sys
import time
import warnings
from typing import Any

import numpy as np
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.preprocessing import StandardScaler


def score(problem: dict[str, Any]) -> dict[str, float]:
    """Fits the same model from one start, with x and y standardised."""
    began = time.perf_counter()
    scaler = StandardScaler().fit(problem["X"])
    x = scaler.transform(problem["X"])
    kernel = ConstantKernel() * RBF(np.ones(x.shape[1])) + WhiteKernel()
    model = GaussianProcessRegressor(kernel, normalize_y=True).fit(x, problem["Y"])
    mean, sd = model.predict(scaler.transform(problem["TestX"]), return_std=True)
    miss = np.abs(np.array(problem["TestY"]) - mean)
    return {
        "Cover95": float(np.mean(miss <= norm.ppf(0.975) * sd)),
        "Cover50": float(np.mean(miss <= norm.ppf(0.75) * sd)),
        "LogDensity": float(np.mean(norm.logpdf(miss, scale=sd))),
        "RMSE": float(np.sqrt(np.mean(miss**2))),
        "Seconds": time.perf_counter() - began,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    json.dump([score(problem) for problem in json.load(sys.stdin)], sys.stdout)
