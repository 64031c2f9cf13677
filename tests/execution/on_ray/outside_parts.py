"""A plugin's parts, which workers must import. The score has extra methods that probe or break its worker."""

import os
import signal
import time

from cgsearch.scores.evidence import Evidence


class Probing(Evidence):
    name = "probing"

    def pid(self, work, question):
        time.sleep(0.02)
        return os.getpid()

    def fail(self, work, family):
        raise KeyError("out of cheese")

    def crash(self, work, family):
        if family.parents == (1, 2):
            os.kill(os.getpid(), signal.SIGKILL)
