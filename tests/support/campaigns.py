"""Runs campaigns of the leakage lab in this process, which spares each its workers."""

import tempfile
from pathlib import Path

from kyanite._lab.leakage import campaign, report


class Here:
    """A pool that runs each job in this process, and lets `tamper` change what it returns."""

    width = 1

    def __init__(self, tamper=lambda _job, result: result):
        self._tamper = tamper

    def run(self, function, jobs):
        for self.job in jobs:
            self._result = self._tamper(self.job, function(self.job))
            yield self

    def result(self):
        return self._result


def findings(settings, pool=None):
    with tempfile.TemporaryDirectory() as folder:
        done = campaign.run(settings, Path(folder, "sums"), pool or Here(), lambda *_: None)
    return report.evaluate(done)[0]


def registers(peaks):
    return {peak.signal.rpartition(".")[2].partition("[")[0] for peak in peaks}
