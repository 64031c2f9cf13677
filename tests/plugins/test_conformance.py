"""Every installed part passes the checks, and each broken one fails with advice that fits its fault."""

from contextlib import suppress
from itertools import count

import numpy as np
import pytest

import cgsearch
from cgsearch import FORWARD, NO_EDGE, Structure
from cgsearch.registry import resolve
from cgsearch.registry.catalogue import catalogue
from cgsearch.testing import ConformanceError, check

QUICK = {
    "random": {"draws": 100},
    "random-forest": {"trees": 10},
    "scikit-learn": {"estimator": "KNeighborsRegressor"},
}
INSTALLED = [(kind, name) for kind, offers in catalogue().offers.items() for name in offers]
calls = count()


@pytest.mark.parametrize(("kind", "name"), INSTALLED)
def test_installed_parts_conform(kind, name):
    check(resolve(kind, {"name": name, **QUICK.get(name, {})}))


class Few(cgsearch.Space):
    name = "few"

    def contains(self, graph):
        return graph.edge_count <= 2


class OneWay(Few):
    marks = (NO_EDGE, FORWARD)


class NeverEmpty(Few):
    def contains(self, graph):
        return graph.edge_count > 0


class Lax(Few):
    def admits(self, graph, move):
        return True


class Miscounted(Few):
    def count(self, size):
        return 7


class NotHereditary(Few):
    hereditary = True

    def contains(self, graph):
        return graph.edge_count != 1


class Idle(cgsearch.Strategy):
    name = "idle"

    def search(self, engine):
        pass


class Cyclic(Idle):
    def search(self, engine):
        engine.scores([Structure.of(engine.domain.size, [(0, 1), (1, 2), (2, 0)])])


class Ignorant(Idle):
    def search(self, engine):
        engine.scores(list(cgsearch.Domain(engine.domain.space, engine.domain.size).enumerate()))


class Unseeded(Idle):
    def search(self, engine):
        engine.scores(list(engine.domain.sample(50, np.random.default_rng(next(calls)))))


class Stubborn(Idle):
    def search(self, engine):
        with suppress(Exception):
            engine.scores(list(engine.domain.enumerate()))


class Line(cgsearch.Regressor):
    name = "line"

    def predict(self, inputs, target, new_inputs, seed):
        return new_inputs @ np.linalg.lstsq(inputs, target)[0]


class Jittery(Line):
    def predict(self, inputs, target, new_inputs, seed):
        return super().predict(inputs, target, new_inputs, seed) + next(calls) * 1e-9


class Scribbler(Line):
    def predict(self, inputs, target, new_inputs, seed):
        target -= target.mean()
        return super().predict(inputs, target, new_inputs, seed)


class Column(Line):
    def predict(self, inputs, target, new_inputs, seed):
        return super().predict(inputs, target, new_inputs, seed)[:, None]


class Memoriser(Line):
    residuals: str = "in-sample"

    def smooth(self, inputs, target, seed):
        return cgsearch.Fit(target / 10)


class Hoarder(Line):
    seen: list[int] = []  # noqa: RUF012

    def predict(self, inputs, target, new_inputs, seed):
        self.seen.append(len(target))
        return super().predict(inputs, target, new_inputs, seed)


class Unpicklable(Line):
    link: object = lambda value: value


class Nameless(cgsearch.Regressor):
    pass


class ArrowsOnly(cgsearch.Score):
    name = "variance"

    def family(self, work, family):
        return -np.log(work.fit(family).errors.var())


class Variance(ArrowsOnly):
    def component(self, work, component):
        return -1.0


class Loss(Variance):
    def family(self, work, family):
        return -super().family(work, family)


class NotANumber(Variance):
    def component(self, work, component):
        return np.nan


class InPlace(Variance):
    def family(self, work, family):
        work.fit(family).errors.sort()


class Forgetful(Variance):
    def terms(self, graph, nodes):
        return [*map(graph.family, nodes), *(graph.components(nodes) if len(nodes) == graph.size else [])]


class PeeksAtCache(Variance):
    def family(self, work, family):
        return super().family(work, family) + work.cache.counts["fits"] * 1e-3


@pytest.mark.parametrize("sound", [Few, Line, Variance])
def test_the_parts_that_the_broken_ones_start_from_conform(sound):
    check(sound())


@pytest.mark.parametrize(
    ("broken", "advice"),
    [
        (OneWay, "BACKWARD wherever"),
        (NeverEmpty, "without edges"),
        (Lax, "`admits` says True"),
        (Miscounted, "accepts 73 graphs"),
        (NotHereditary, "hereditary = False"),
        (Idle, "No graph was ranked"),
        (Cyclic, "not in the space"),
        (Ignorant, "breaks the user's knowledge"),
        (Unseeded, "engine.rng"),
        (Stubborn, "TimeIsUp"),
        (Jittery, "two answers"),
        (Scribbler, "Work on a copy"),
        (Column, "a vector"),
        (Memoriser, "invent edges"),
        (Hoarder, "Keep no state"),
        (Unpicklable, "cannot be pickled"),
        (Nameless, "Give the class a name"),
        (ArrowsOnly, "Define the method `component`"),
        (Loss, "Higher must be better"),
        (NotANumber, "not a finite number"),
        (InPlace, "Work on a copy"),
        (Forgetful, "every term that depends"),
        (PeeksAtCache, "cached score"),
        (object, "subclass of Space"),
    ],
)
def test_a_broken_part_is_told_what_to_fix(broken, advice):
    with pytest.raises(ConformanceError, match=advice):
        check(broken())
