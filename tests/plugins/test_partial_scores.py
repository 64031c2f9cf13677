import numpy as np
import pytest

import cgsearch


class Laplace(cgsearch.Score):
    def family(self, work, family):
        return -work.table.rows * np.log(np.abs(work.fit(family).errors).mean()) - 8 * len(family.parents)


def test_a_score_without_component_says_which_space_it_can_search():
    data, _ = cgsearch.simulate(nodes=3, rows=200)
    with pytest.raises(cgsearch.UserError, match=r"Laplace defines no `component`.*--space dag"):
        cgsearch.learn(data, score=Laplace())
    with pytest.raises(cgsearch.UserError, match="defines no `component`"):
        cgsearch.evaluate(data, "x1 -- x2", score=Laplace())
    assert cgsearch.learn(data, score=Laplace(), space="dag").graph.directed
