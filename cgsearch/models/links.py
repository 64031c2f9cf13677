"""The evidence for the links of one connected set of noises."""

from math import log, log1p, pi, sqrt
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Component, Family, Pair, Structure, reach
from cgsearch.models.covariance import correlations, fit_precision
from cgsearch.models.joint import SHRINK, Joint, Teachers, fit_jointly, is_coarse
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array

MOST_STEPS = 6


class Linked(NamedTuple):
    """A connected set of noises."""

    component: Component
    descents: tuple[Pair, ...] = ()
    """The links (descendant, ancestor) that run along a directed path. No chain graph has one."""

    @classmethod
    def of(cls, graph: Structure, component: Component) -> "Linked":
        nodes, parents = zip(*component.families, strict=True)
        if reach([parent for each in parents for parent in each], graph.parents).isdisjoint(nodes):
            return cls(component)
        above = {node: reach(graph.parents[node], graph.parents) for node in nodes}
        return cls(component, tuple((a, b) for a in nodes for b in graph.neighbours[a] if b in above[a]))

    def teachers(self) -> dict[Family, Teachers]:
        """For each member, its neighbours as fitted alone.

        Fitted alone, a descendant's noise is biased. So it first learns from its ancestors, and only then teaches.
        """
        families = {family.node: family for family in self.component.families}
        pairs = [(families[a], families[b]) for link in self.component.links for a, b in (link, link[::-1])]
        first: dict[Family, Teachers] = dict.fromkeys(families.values(), ())
        second = first.copy()
        for pupil, teacher in pairs:
            if (teacher.node, pupil.node) not in self.descents:
                first[pupil] += ((teacher, ()),)
        if not self.descents:
            return first
        biased = {descendant for descendant, _ in self.descents}
        for pupil, teacher in pairs:
            second[pupil] += ((teacher, first[teacher] if teacher.node in biased else ()),)
        return second


def link_evidence(work: Workspace, linked: Linked) -> float:
    """The nats gained over independent noises: within groups, if rows come in any, and between them.

    At each level it is -(n - 4)/2 log|Σ|, less ½ (1 + log n) a link, as in Jeffreys' Bayes factor. Σ is the fitted
    correlation. On a forest, |Σ| = Π (1 - r²) over the links. Coarse values blur r, which gives a lower bound; so
    along a spanning forest, their links gain what their exact chances say.
    """
    joints = [fit_jointly(work, *member) for member in linked.teachers().items()]
    nats = sum(joint.nats for joint in joints)
    for level in range(1 + len(work.table.groupings)):
        nats += _evidence_at(work, linked.component, joints, level)
    return nats


def _evidence_at(work: Workspace, component: Component, joints: list[Joint], level: int) -> float:
    """Level 0 is that of the rows, and the others those of the groupings in turn."""
    families = component.families
    found = [fit_family(work, f).scores[level] for f in families] if level else [joint.scores for joint in joints]
    scores = {place: noise for place, noise in enumerate(found) if noise is not None}
    if not (links := [(a, b) for a, b in component.local_links if a in scores and b in scores]):
        return 0.0
    rows = len(scores[links[0][0]])
    coarse = {place for place in scores if not level and is_coarse(work, families[place])}

    def gain(a: int, b: int) -> float:
        if a in coarse or b in coarse:
            return _coarse_link(work, families[a], families[b])
        return _fine_link(scores[a], scores[b], partly=not level and work.table.weights is not None)

    def blurred(place: int) -> Array:
        blur = fit_family(work, families[place]).sharpness ** 0.5 if place in coarse else 1
        return blur * scores.get(place, np.zeros(rows))

    gains = [gain(a, b) for a, b in links]
    total = sum(gains)
    if len(forest := _spanning_forest(links, gains)) < len(links):
        sample = correlations(np.array([blurred(place) for place in range(len(families))], float), SHRINK)
        total = float(np.linalg.slogdet(fit_precision(sample, links, tolerance=1e-3))[1])
        total += sum(gains[place] - _gain(sample[links[place]]) for place in forest)
    # Parents in common share the cost of their parameters, which each joint fit has paid in full.
    shared = [min(joints[a].parameters, joints[b].parameters) * _overlap(families[a], families[b]) for a, b in links]
    refund = min(np.dot(shared, gains), max(shared) * total)
    return (max(rows - 4, 0) * total - len(links) * (1 + log(rows)) + refund) / 2


def _fine_link(a: Array, b: Array, partly: bool) -> float:
    """Twice the nats a row that a link gains. If rows count only `partly`, it is judged on those with both noises."""
    if not partly:
        return _gain(SHRINK * float(a @ b) / len(a))
    both = (a != 0) & (b != 0)
    a, b = a * both, b * both
    return float(both.mean()) * _gain(SHRINK * float(a @ b) / sqrt(float(a @ a) * float(b @ b) + 1e-9))


def _gain(correlation: float) -> float:
    return -log1p(-correlation * correlation)


def _spanning_forest(links: list[Pair], gains: list[float]) -> list[int]:
    """The places of the links in the forest that gains most (Kruskal 1956)."""
    trees, forest = dict[int, set[int]](), []
    for place in sorted(range(len(links)), key=lambda place: -gains[place]):
        a, b = links[place]
        if b not in trees.get(a, ()):
            joined = trees.get(a, {a}) | trees.get(b, {b})
            trees.update(dict.fromkeys(joined, joined))
            forest.append(place)
    return forest


def _overlap(one: Family, other: Family) -> float:
    """The share of their parents that they have in common."""
    return len({*one.parents} & {*other.parents}) / max(len(one.parents), len(other.parents), 1)


@cached
def _coarse_link(work: Workspace, a: Family, b: Family) -> float:
    """Twice the nats a row that a link gains.

    The coarser noise is z = r u + √(1 - r²) e, for u the other's expected noise, and its intervals keep their exact
    chances. t = r / √(1 - r²) follows Newton's method.
    """
    coarse, fine = sorted((a, b), key=lambda family: round(fit_family(work, family).sharpness, 5))
    fit, other = fit_family(work, coarse), fit_family(work, fine)
    known = np.asarray(other.scores[0])[work.table.rows_of(coarse.node)]
    bounds = fit.bounds.astype(float)
    order = (keys := known + pi * bounds.sum(axis=0)).argsort()
    starts = np.flatnonzero(np.diff(keys[order], prepend=np.inf))
    kinds, counts = order[starts], np.diff(starts, append=len(keys))
    known, bounds = known[kinds], bounds.take(kinds, axis=1)  # rows that are alike are weighed once
    best = apart = Normals(bounds)
    slope, step = 0.0, 0.0
    for _ in range(MOST_STEPS):
        gradient = counts @ (known * best.boundary_term(0) - slope / (1 + slope**2) * best.boundary_term(1))
        if not step:
            newton = gradient * (1 + slope**2) / (counts @ (known**2 * best.information) + 1)
            step = float(np.clip(newton, -1 - abs(slope), 1 + abs(slope)))
        if gradient * step < 0.5:
            break
        trial = Normals.between(sqrt(1 + (slope + step) ** 2) * bounds - (slope + step) * known)
        if counts @ np.log(trial.masses / best.masses) > 0:
            slope, best, step = slope + step, trial, 0.0
        else:
            step /= 3
    return 2 * float(counts @ np.log(best.masses / apart.masses)) / work.table.rows
