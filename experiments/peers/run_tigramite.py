"""PCMCI+ with partial correlations, from the package tigramite."""

import numpy as np
from harness import serve
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI


def pcmci_plus(values, seed):
    """Its graph is indexed by cause, effect and lag. An edge that it leaves open is given as undirected."""
    graph = PCMCI(DataFrame(values), ParCorr()).run_pcmciplus(tau_max=3, pc_alpha=0.01)["graph"]
    open_edges = np.argwhere(np.triu(np.isin(graph[..., 0], ["o-o", "x-x"])))
    return np.argwhere(graph[..., 0] == "-->"), open_edges, [arrow for arrow in np.argwhere(graph == "-->") if arrow[2]]


serve(pcmciplus=pcmci_plus)
