"""Where a score does its work: the table, the regressor, and a cache of all that terms share."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.tables.table import Table

if TYPE_CHECKING:
    from cgsearch.models.regressors.base import Fit, Regressor

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

ENTRY_BYTES = 400  # an entry's key and bookkeeping
DEFAULT_BUDGET = 1536 * 2**20


class Cache:
    """Values by key within a budget of bytes. The least recently used go first."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.used = 0
        self.counts = Counter[str]()
        self._entries = OrderedDict[Hashable, tuple[Any, int]]()

    def get(self, key: Hashable) -> Any:
        """The value stored under `key`, or None."""
        if entry := self._entries.get(key):
            self._entries.move_to_end(key)
            self.counts["cache_hits"] += 1
            return entry[0]
        return None

    def put(self, key: Hashable, value: Any) -> None:
        weight = ENTRY_BYTES + _freeze(value)
        self._entries[key] = value, weight
        self.used += weight
        while self.used > self.budget:
            self.used -= self._entries.popitem(last=False)[1][1]


def _freeze(value: Any) -> int:
    """Make the arrays in a value read-only, since they will be shared, and count their bytes."""
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
        return value.nbytes
    return sum(map(_freeze, value)) if isinstance(value, tuple) else 0


def cached(
    function: Callable[Concatenate["Workspace", Arguments], Value],
) -> Callable[Concatenate["Workspace", Arguments], Value]:
    """Keep the values of `function(work, *arguments)` in the workspace's cache.

    The arguments are positional and hashable. The value is a number, an array or a tuple of those, and depends on
    nothing else, because it may be dropped and computed again at any time.
    """

    @wraps(function)
    def lookup(work: "Workspace", *arguments: Any) -> Value:
        key = work.key(lookup, *arguments)
        if (value := work.cache.get(key)) is None:
            work.cache.put(key, value := function(work, *arguments))  # type: ignore[call-arg]
        return value

    return lookup  # type: ignore[return-value]


def shared(function: Callable[["Workspace", Family], Value]) -> Callable[["Workspace", Family], Value]:
    """`cached`, and passed on to the other workers that need it. For what is far dearer to compute than to send."""

    @cached
    @wraps(function)
    def telling(work: "Workspace", family: Family) -> Value:
        work.news.add((telling, family))
        return function(work, family)

    return telling


class Workspace:
    """One table and one regressor. Functions marked `@cached` keep their values here."""

    def __init__(self, table: Table, regressor: "Regressor", seed: int = 0, cache: Cache | None = None) -> None:
        self.table = table
        self.regressor = regressor
        self.seed = seed
        self.cache = cache or Cache()
        self.identity = object()  # keeps apart the values of workspaces that share a cache
        self.news = set[tuple[Callable[..., Any], Family]]()
        """The `shared` values that other workers have not been told of."""

    def key(self, function: Callable[..., Any], *arguments: Hashable) -> Hashable:
        """Under which the cache keeps a value of a `cached` function."""
        return function, self.identity, arguments

    @shared
    def fit(self, family: Family) -> "Fit":
        """The errors that are left when a column is regressed on its parents, and the cost of that fit."""
        return self.regress(self.table.column(family.node), family.parents)

    def regress(self, target: np.ndarray, parents: tuple[int, ...]) -> "Fit":
        """Regress any target on columns of the table, without caching. With no parents, the target is centred."""
        self.cache.counts["fits"] += bool(parents)
        return self.regressor.fit(self, target, parents)
