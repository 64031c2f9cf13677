from hashlib import sha256

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from cgsearch import UserError, simulate

SHARES = "categorical traits distorted noisy bounded rounded ratings blanks blanks_where_high selection"


@settings(max_examples=25)
@given(
    shares=st.fixed_dictionaries({name: st.sampled_from([0, 0.3, 0.6]) for name in SHARES.split()}),
    kind=st.sampled_from(["gaussian", "skewed", "curved", "populations"]),
    feedback=st.integers(0, 1),
    seed=st.integers(0, 999),
)
def test_all_settings_combine(shares, kind, feedback, seed):
    fixed = {"rows": 60, "nodes": 6, "space": "cg", "large_component": 3, "hidden": 1, "hidden_reach": 3}
    data, truth = simulate(**fixed, **shares, group_size=4, hidden_kind=kind, feedback=feedback, seed=seed)
    assert list(data) == [*truth.nodes, "group"] and list(data.index) == list(range(60))
    assert not np.isinf(data.select_dtypes("number").to_numpy()).any()
    assert data.isna().any(axis=None) == bool(shares["blanks"] or shares["blanks_where_high"])


def test_a_seed_keeps_its_table():
    data, truth = simulate(rows=20, space="cg", hidden=1, categorical=0.3, mechanism="mixed", noise="mixed", seed=7)
    assert sha256(f"{data.round(2).to_numpy().tolist()}{truth}".encode()).hexdigest()[:12] == "c5e8f2592f87"


@pytest.mark.parametrize("seed", range(5))
def test_a_large_component_has_its_size(seed):
    truth = simulate(space="cg", rows=10, large_component=9, links=1.2, seed=seed).truth
    assert sorted(map(len, truth.chain_components())) == [1, 9] and len(truth.undirected) == 12


def test_links_can_be_stronger():
    weak, strong = (simulate(space="cg", nodes=2, links=0.5, link_strength=s).data.corr().iloc[0, 1] for s in (1, 5))
    assert abs(weak) < 0.7 and abs(strong) > 0.8


@pytest.mark.parametrize("kind", ["gaussian", "skewed", "curved", "populations"])
def test_a_hidden_cause_ties_its_columns_alone(kind):
    data, truth = simulate(rows=3000, nodes=6, arrows=0, mechanism="linear", hidden=1, hidden_reach=4, hidden_kind=kind)
    bins = data.apply(pd.qcut, q=4, labels=False)
    tied = {
        (a, b) for a in data for b in data if a < b and stats.chi2_contingency(pd.crosstab(bins[a], bins[b]))[1] < 1e-4
    }
    assert tied == set(truth.undirected) and len(tied) == 6


def test_feedback_closes_a_cycle_and_settles(monkeypatch):
    world = {"rows": 200, "nodes": 5, "feedback": 1, "mechanism": "linear"}
    data, truth = simulate(**world)
    assert len(truth.directed) == 6 and not nx.is_directed_acyclic_graph(truth.to_networkx())
    for rounds, settled in (0, False), (80, True):
        monkeypatch.setattr("cgsearch.models.simulation.world.ROUNDS", rounds)
        assert np.allclose(simulate(**world).data, data, atol=0.01) == settled


def test_selection_ties_independent_columns():
    data = simulate(nodes=2, arrows=0, selection=0.5).data
    assert len(data) == 1000 and data.corr().iloc[0, 1] < -0.2 and data.mean().min() > 0.3


def test_groups_share_effects_and_traits():
    data = simulate(rows=4000, arrows=0, group_size=20, traits=0.3, categorical=0).data
    within = data.groupby("group").var().mean().sort_values()
    assert data["group"].nunique() == 200 and np.allclose(within, [0] * 3 + [0.5] * 7, atol=0.1)


@pytest.mark.parametrize(
    ("setting", "holds"),
    [
        ("distorted", lambda true, seen: true.rank().equals(seen.rank()) and true.corr(seen) < 0.99),
        ("noisy", lambda true, seen: 0.7 < true.corr(seen) < 0.95),
        ("bounded", lambda true, seen: seen.equals(true.clip(seen.min(), seen.max())) and seen.nunique() < 910),
        ("rounded", lambda true, seen: (seen % 1 == 0).all() and true.corr(seen) > 0.98),
        ("ratings", lambda true, seen: seen.max() in (3, 5, 7) and seen[true.argsort()].is_monotonic_increasing),
    ],
)
def test_a_share_of_the_columns_is_spoilt(setting, holds):
    true, seen = simulate(), simulate(**{setting: 0.6})
    changed = [name for name in true.data if not true.data[name].equals(seen.data[name])]
    assert true.truth == seen.truth and len(changed) == 6
    assert all(holds(true.data[name], seen.data[name]) for name in changed)


def test_blanks_fall_by_chance_or_where_a_column_is_high():
    assert simulate(blanks=0.15).data.isna().mean(axis=None) == pytest.approx(0.15, abs=0.01)
    data = simulate(arrows=0, blanks_where_high=0.4).data
    shares = data.isna().mean()
    assert sorted(shares) == [0] * 7 + [0.4] * 3
    drivers = data.loc[:, shares == 0].corrwith(data[shares.idxmax()].isna())
    assert (drivers > 0.5).sum() == (drivers.abs() > 0.15).sum() == 1


@pytest.mark.parametrize("bad", [{"traits": 0.5}, {"large_component": 9}, {"hidden": 3, "hidden_reach": 4}])
def test_settings_that_cannot_hold_are_refused(bad):
    with pytest.raises(UserError, match=next(iter(bad))):
        simulate(**bad)
