# The public names. __init__.py reads this file, and imports each on first use.

from .domain import Domain as Domain
from .engine import Engine as Engine, TimeIsUp as TimeIsUp
from .errors import UserError as UserError
from .graph import Graph as Graph
from .learning import evaluate as evaluate, learn as learn
from .pairs.orienting import orient as orient
from .pairs.verdict import Verdict as Verdict
from .registry.hooks import hookimpl as hookimpl
from .regressors.base import Fit as Fit, Regressor as Regressor
from .result import Result as Result, load as load
from .scores.base import Score as Score
from .scores.independence import IndependenceScore as IndependenceScore
from .settings import Settings as Settings
from .simulation import simulate as simulate
from .spaces.base import Space as Space
from .strategies.base import Strategy as Strategy
from .structure import (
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
from .table import Table as Table
from .workspace import Workspace as Workspace, cached as cached

__version__: str
