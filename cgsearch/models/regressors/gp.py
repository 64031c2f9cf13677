"""Exact Gaussian-process regression."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.linalg import cho_solve, cholesky

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.notation import parse_graph
from cgsearch.graphs.structure import Nodes, Pair
from cgsearch.models.kernels import dhsic
from cgsearch.models.kernels.gaussian import eigenfeatures, factor, kernel, quantile_width
from cgsearch.models.regressors.base import Fit, Regressor, Residuals, standard_inputs
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

MOST_ROWS = 3000
WIDTHS = 2.0 ** np.arange(-7, 8, 2)  # tried from the smoothest up, each divided by the number of inputs
KNOWN_EDGE_WIDTHS = 2.0 ** np.arange(-5, 6)
NOISES = np.logspace(-6, 4, 41)
PATIENCE = 10.0  # nats below the best at which no rougher kernel is tried
CHOOSING_ROWS = 700  # a longer table has its width and noise chosen on this many

Positive = Annotated[float, Field(ge=1e-8, le=1e8)]
Spectrum = tuple[Array, Array]


class Choice(NamedTuple):
    """The fit under one width and noise variance, and how good the rule for choosing them finds it."""

    merit: float
    width: float
    noise: float
    fit: Fit


class GaussianProcess(Regressor):
    """An exact Gaussian process with the kernel exp(-width |x - x'|²), for up to 3,000 rows.

    With noise variance λ the errors are e = λ (K + λI)⁻¹ y. Their cost is the Occam factor, which turns their
    Gaussian likelihood into the marginal likelihood:

        cost = ½ log det(I + K / λ) + n/2 log(y·e / e·e)
    """

    name = "gp"

    residuals: Residuals = "in-sample"
    width: Positive | Literal["likelihood", "cross-validation", "distances", "known-edges"] = "likelihood"
    """A number, or the rule that picks one: marginal likelihood, leave-one-out error, quantiles of the distances
    between rows, or the width that best orients the `known` edges. A larger width gives a rougher curve."""
    noise: Positive | None = None
    """The noise variance, against a signal variance of 1. By default it is chosen for each fit, like the width."""
    known: tuple[str, ...] = ()
    """Arrows that you are sure of, such as "altitude -> temperature", for the width rule "known-edges"."""

    @model_validator(mode="after")
    def _has_edges(self) -> Self:
        if (self.width == "known-edges") != bool(self.known):
            raise ValueError("the width 'known-edges' and the setting 'known', a list of arrows, go together")
        return self

    def prepare(self, work: Workspace) -> Self:
        if work.table.rows > MOST_ROWS:
            raise UserError(
                f"The regressor 'gp' takes at most {MOST_ROWS:,} rows, and would get {work.table.rows:,}."
                " Use 'sparse-gp'."
            )
        if not self.known:
            return self
        arrows = _arrows(self.known, work.table)
        trials = [self.model_copy(update={"width": float(width), "known": ()}) for width in KNOWN_EDGE_WIDTHS]
        return max(trials, key=partial(_agreement, work, arrows))

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        mean = target.mean()
        choice = self._choose(inputs, target - mean, partial(_spectrum, inputs))
        return mean + kernel(new_inputs, inputs, choice.width) @ choice.fit.errors / choice.noise

    def smooth(self, inputs: Array, target: Array, seed: int) -> Fit:
        return self._choose(inputs, target, partial(_spectrum, inputs)).fit

    def smooth_parents(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        inputs, width, noise = standard_inputs(work, parents), self.width, self.noise
        if isinstance(width, str) or noise is None:
            few = slice(CHOOSING_ROWS)
            _, width, noise, fit = self._choose(
                inputs[few], target[few], partial(_shared_spectrum, work, parents, few.stop)
            )
            if len(target) <= CHOOSING_ROWS:
                return fit
        if len(target) > CHOOSING_ROWS and (len(parents) == 1 or (len(parents) == 2 and width <= 1)):  # of low rank
            settled = self.model_copy(update={"noise": noise})
            return settled._choose_noise(target, width, _shared_spectrum(work, parents, len(target), width)).fit
        root = _shared_root(work, parents, width, noise)
        errors = cho_solve((root, True), target, check_finite=False)
        return Fit(errors, _occam_factor(2 * np.log(root.diagonal()).sum(), target, errors))

    def _choose(self, inputs: Array, target: Array, spectrum: Callable[[float], Spectrum]) -> Choice:
        if self.width == "distances":
            widths = [quantile_width(inputs)]
        else:
            widths = list(WIDTHS / inputs.shape[1]) if isinstance(self.width, str) else [self.width]
        best = self._choose_noise(target, widths[0], spectrum(widths[0]))
        for width in widths[1:]:
            choice = self._choose_noise(target, width, spectrum(width))
            if choice.merit < best.merit - PATIENCE:
                break
            best = choice if choice.merit > best.merit else best
        return best

    def _choose_noise(self, target: Array, width: float, spectrum: Spectrum) -> Choice:
        """With K = F Fᵀ and Fᵀ F = diag(s), the fit is F diag(1 / (s + λ)) Fᵀ y: every λ at the price of one."""
        values, features = spectrum
        noises = NOISES if self.noise is None else np.array([self.noise])
        inverse = 1 / (values + noises[:, None])
        errors = target - (inverse * (target @ features)) @ features.T
        log_dets = np.log1p(values / noises[:, None]).sum(axis=1)
        if self.width == "cross-validation":
            left_out = errors / (1 - inverse @ features.T**2)
            merits = -len(target) / 2 * np.log((left_out**2).sum(axis=1) + 1e-300)
        else:
            merits = -len(target) / 2 * np.log(errors @ target + 1e-300) - log_dets / 2
        at = merits.argmax()
        fit = Fit(errors[at].copy(), _occam_factor(log_dets[at], target, errors[at]))
        return Choice(merits[at], width, noises[at], fit)


def _occam_factor(log_det: float, target: Array, errors: Array) -> float:
    return log_det / 2 + len(target) / 2 * np.log((target @ errors + 1e-300) / (errors @ errors + 1e-300))


def _spectrum(inputs: Array, width: float) -> Spectrum:
    return eigenfeatures(factor(inputs, width))


@cached
def _shared_spectrum(work: Workspace, parents: Nodes, rows: int, width: float) -> Spectrum:
    return _spectrum(standard_inputs(work, parents)[:rows], width)


@cached
def _shared_root(work: Workspace, parents: Nodes, width: float, noise: float) -> Array:
    """The Cholesky factor of I + K / λ."""
    inputs = standard_inputs(work, parents)
    matrix = kernel(inputs, inputs, width)
    matrix /= noise
    matrix.flat[:: len(matrix) + 1] += 1
    return cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)


def _arrows(known: tuple[str, ...], table: Table) -> list[Pair]:
    names, arrows, links = parse_graph(";".join(known))
    if links or not arrows:
        raise UserError("The setting 'known' of the regressor 'gp' takes arrows alone, such as 'a -> b'.")
    for name in names:
        if name not in table.names:
            raise unknown("column", name, table.names)
    return [(table.names.index(cause), table.names.index(effect)) for cause, effect in arrows]


def _agreement(work: Workspace, arrows: list[Pair], regressor: Regressor) -> tuple[int, float]:
    """How many arrows beat their reverse in the dHSIC test on their two columns, then the narrowest margin."""

    def log_p(cause: int, effect: int) -> float:
        families = (cause, ()), (effect, (cause,))
        fits = [regressor.fit(work, work.table.column(node), parents) for node, parents in families]
        return dhsic.log_p_value([dhsic.marginal(fit.errors) for fit in fits])

    margins = [log_p(cause, effect) - log_p(effect, cause) for cause, effect in arrows]
    return sum(margin > 0 for margin in margins), min(margins)
