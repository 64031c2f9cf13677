"""The search for the fit of a column of numbers that has most evidence, among g(x) = f(parents) + s(parents) e."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.mechanisms.groups import Carry, Design
from cgsearch.models.mechanisms.noise import FittedNoise, fit_noise
from cgsearch.models.mechanisms.spreads import FittedSpread, fit_spread
from cgsearch.models.mechanisms.warps import Target
from cgsearch.models.regressors.base import Predictor
from cgsearch.models.regressors.ridge import TUNING
from cgsearch.models.regressors.solving import Solution, Solver
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

WORTH_A_STEP = 3.0  # nats
MOST_STEPS = 10
ROUGHNESS = 3.0  # nats a parent, for each factor e by which the errors' shape beats a Gaussian's information


class _Mean(NamedTuple):
    """A fit of f."""

    fitted: Array
    cost: float
    solution: Solution | None = None
    """None for a regressor without features, whose fit is final."""

    @classmethod
    def of(cls, solution: Solution) -> "_Mean":
        return cls(solution.fitted, solution.ridge.cost, solution)


_Start = tuple[Target, Solver, _Mean]


class Trial(NamedTuple):
    """One fit of a column: its warp g, mean f, spread s and errors e."""

    nats: float
    target: Target
    solver: Solver
    mean: _Mean
    spread: FittedSpread | None
    noise: FittedNoise
    slopes: Array
    """Of each row's log-likelihood in f."""
    information: float
    """Their mean square."""


def best_trial(work: Workspace, design: Design, family: Family, options: Sequence[Target]) -> Trial:
    """The best warp by least squares, and then Fisher scoring under the errors' own shape, size and cells."""
    if not (family.parents and all(work.table.levels[parent] for parent in family.parents)):
        options = [option._replace(nats=option.nats - option.freedom) for option in options]
    first = _first_fit(work, design, family, options[0])
    best = _best_warp(work, design, family, first, options[1:]) if options[1:] else None
    target, solver, mean = (best.target, best.solver, best.mean) if best else first
    if mean.solution:  # a surface is costly, so only the best warp gets one
        mean = _Mean.of(solver.extended(mean.solution, target.values))
    if not best or mean.solution is not best.mean.solution:
        best = max(filter(None, [best, _judged(work, design, target, solver, mean)]), key=lambda trial: trial.nats)
    for _ in range(MOST_STEPS if family.parents else 0):
        if not (step := _step(work, design, best)) or step.nats <= best.nats:
            break
        best, gain = step, step.nats - best.nats
        if gain < WORTH_A_STEP:
            break
    return best


def _best_warp(work: Workspace, design: Design, family: Family, first: _Start, others: Sequence[Target]) -> Trial:
    best = _judged(work, design, *first)
    for target in others:
        if target.alone is None or target.alone + _hope(target, best.mean.fitted) > best.nats:
            best = max(best, _judged(work, design, *_first_fit(work, design, family, target)), key=lambda one: one.nats)
    return best


def _hope(target: Target, fitted: Array) -> float:
    """Half as much again as a target gains from another warp's fit, which tells whether its own is worth making."""
    centred = fitted - fitted.mean()
    share = (centred @ target.values) ** 2 / ((centred @ centred) * (target.values @ target.values) + 1e-9)
    return -1.5 * len(fitted) / 2 * log(max(1 - share, 1e-9))


def _first_fit(work: Workspace, design: Design, family: Family, target: Target) -> _Start:
    solver = Solver(work, family.parents, design.rows)
    if not design.groupings:
        return target, solver, _regress(solver, target.values)
    carry, errors = Carry.fit(design.directions(), target.values), target.values
    if not work.regressor.has_features(work):
        mean = _regress(solver, target.values)
        errors = target.values - mean.fitted
        carry = Carry.fit(design.directions(design.shapes(work, family.parents)), errors)
        values = carry(errors - errors.mean()) + mean.fitted
    else:
        for _ in range(2 * bool(family.parents)):  # f and the random effects in turn
            errors = target.values - solver._replace(whiten=carry).first(carry(target.values)).unwhitened(design.rows)
            carry = Carry.fit(design.directions(design.shapes(work, family.parents)), errors)
        solver, values = solver._replace(whiten=carry), carry(target.values)
        mean = _regress(solver, values)
    bounds = values + (target.bounds - target.values) / carry.deviations
    whitened = target._replace(values=values, bounds=bounds, nats=target.nats - carry.cost)
    return whitened, solver, mean


def _regress(solver: Solver, values: Array) -> _Mean:
    work = solver.work
    if work.regressor.has_features(work) or not solver.parents:
        return _Mean.of(solver.first(values))
    errors, cost = Predictor(work, solver.parents, solver.rows, values).fit()
    return _Mean(values - errors, cost)


def _judged(work: Workspace, design: Design, target: Target, solver: Solver, mean: _Mean) -> Trial:
    """The errors of a fit of f, with a spread if that pays."""
    plain = _trial(target, solver, mean, None)
    spread = fit_spread(work, design, solver.parents, plain.noise.errors, mean.fitted) if solver.parents else None
    return max(plain, _trial(target, solver, mean, spread), key=lambda trial: trial.nats) if spread else plain


def _trial(target: Target, solver: Solver, mean: _Mean, spread: FittedSpread | None) -> Trial:
    """Where the rows say more about f than the fit assumed, as at a sharp edge, each parameter's Occam factor grows.

    The likelihood is then also too rough for a few steps to find its top, and a false parent gives another try.
    """
    errors, bounds = target.values - mean.fitted, target.bounds - mean.fitted
    if spread:
        errors, bounds = errors / spread.values, bounds / spread.values
    noise = fit_noise(errors, bounds, shaped=target.alone is None)
    slopes = noise.slopes / spread.values if spread else noise.slopes
    information = noise.information * (float(np.mean(spread.values**-2)) if spread else 1) + 1e-12
    cost = mean.cost
    if solution := mean.solution:
        cost = max(cost + solution.ridge.parameters / 2 * log(information / solution.information), 0)
    cost += len(solver.parents) * (TUNING + ROUGHNESS * log(noise.peakedness))
    nats = noise.nats + target.nats - cost - (spread.cost if spread else 0)
    return Trial(nats, target, solver, mean, spread, noise, slopes, information)


def _step(work: Workspace, design: Design, trial: Trial) -> Trial | None:
    """f fitted again to f + slope / precision; None unless that promises enough. Sharp edges hide much of it."""
    start, noise = trial.mean.solution, trial.noise
    if not start or start.promise(trial.slopes, trial.information) * noise.peakedness**2 < WORTH_A_STEP:
        return None
    precision = np.maximum(noise.normals.information, 0.02)
    precision *= noise.information / precision.mean() / (trial.spread.values**2 if trial.spread else 1)
    mean = _Mean.of(trial.solver.solve(start.fitted + trial.slopes / precision, precision, start))
    return _judged(work, design, trial.target, trial.solver, mean)
