# The public names. __init__.py reads this file, and imports each on first use.

from .effects import effect as effect
from .errors import UserError as UserError
from .graphs.domain import Domain as Domain
from .graphs.named import Graph as Graph
from .graphs.spaces.base import Space as Space
from .graphs.structure import (
    BACKWARD as BACKWARD,
    FORWARD as FORWARD,
    LINK as LINK,
    NO_EDGE as NO_EDGE,
    Component as Component,
    Family as Family,
    Move as Move,
    Structure as Structure,
    reach as reach,
)
from .learning import evaluate as evaluate, fit as fit, learn as learn
from .models.causal_model import CausalModel as CausalModel
from .models.regressors.base import Fit as Fit, Regressor as Regressor
from .models.simulation import simulate as simulate
from .models.workspace import Workspace as Workspace, cached as cached
from .pairs.orienting import orient as orient
from .pairs.verdict import Verdict as Verdict
from .registry.hooks import hookimpl as hookimpl
from .reports.answers import Effect as Effect
from .result import Result as Result, load as load
from .scores.base import Score as Score
from .scores.independence import IndependenceScore as IndependenceScore
from .search.engine import Engine as Engine, TimeIsUp as TimeIsUp
from .search.strategies.base import Strategy as Strategy
from .settings import Settings as Settings
from .tables.table import Table as Table

__version__: str
