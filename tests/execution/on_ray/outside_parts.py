"""A plugin's parts, which workers must import. The score has extra methods that probe or break its worker."""

import os
import signal
import time

from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.scores.evidence import Evidence

SLOW_ROWS = 50


class Probing(Evidence):
    name = "probing"

    def pid(self, work, question):
        time.sleep(0.02)
        return os.getpid()

    def regress(self, work, question):
        return work.regress(work.table.column(0) ** 2, (1,)).errors.tolist()

    def fail(self, work, family):
        raise KeyError("out of cheese")

    def crash(self, work, family):
        if family.parents == (1, 2):
            os.kill(os.getpid(), signal.SIGKILL)


class SlowOnFewRows(SparseGp):
    def fit(self, work, target, parents):
        time.sleep(0.1 * (work.table.rows == SLOW_ROWS))
        return super().fit(work, target, parents)
