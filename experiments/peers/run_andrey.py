"""Andrey's PC with the RCoT test, GES and BOSS, with their defaults. The pinned version has no CAM."""

import andrey
from andrey.core import ARROW
from harness import serve


def edges(output):
    arrows, links = [], []
    for i, j, mark_i, mark_j in output.structure.to_edges():
        (links if mark_i == mark_j else arrows).append((i, j) if mark_j == ARROW else (j, i))
    return arrows, links


def pc(values, seed):
    andrey.seed_all(seed)
    return edges(andrey.pc(values, indep_test="rcot"))


serve(
    pc=pc,
    ges=lambda values, seed: edges(andrey.ges(values)),
    boss=lambda values, seed: edges(andrey.boss(values, seed=seed)),
)
