"""The built-in parts. They register as any plugin does, and are named by text so that only those in use load."""

from cgsearch.registry.hooks import Offers, hookimpl


@hookimpl
def cgsearch_spaces() -> Offers:
    return {
        "dag": "cgsearch.graphs.spaces.acyclic:Dags",
        "cg": "cgsearch.graphs.spaces.acyclic:ChainGraphs",
        "aadmg": "cgsearch.graphs.spaces.acyclic:AcyclicMixedGraphs",
    }


@hookimpl
def cgsearch_strategies() -> Offers:
    return {
        "hill-climb": "cgsearch.search.strategies.hill_climb:HillClimb",
        "mcmc": "cgsearch.search.strategies.mcmc:Mcmc",
        "random": "cgsearch.search.strategies.random:RandomSearch",
        "exhaustive": "cgsearch.search.strategies.exhaustive:Exhaustive",
    }


@hookimpl
def cgsearch_scores() -> Offers:
    return {
        "evidence": "cgsearch.scores.evidence:Evidence",
        "hsic": "cgsearch.scores.hsic:Hsic",
        "dhsic": "cgsearch.scores.dhsic:Dhsic",
        "gaussian-bic": "cgsearch.scores.gaussian_bic:GaussianBic",
        "entropy": "cgsearch.scores.entropy:Entropy",
    }


@hookimpl
def cgsearch_regressors() -> Offers:
    return {
        "sparse-gp": "cgsearch.models.regressors.sparse_gp:SparseGp",
        "gp": "cgsearch.models.regressors.gp:GaussianProcess",
        "linear": "cgsearch.models.regressors.linear:Linear",
        "random-forest": "cgsearch.models.regressors.scikit:RandomForest",
        "scikit-learn": "cgsearch.models.regressors.scikit:ScikitLearn",
    }
