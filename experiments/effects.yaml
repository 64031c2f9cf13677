# yaml-language-server: $schema=schema.json
title: Effects, with the graph learnt; the peers are given it

data:
  - {name: curves, effect: number, simulate: {arrows: 1.5}}
  - {name: interactions, effect: number, simulate: {arrows: 1.5, mechanism: mixed, noise: mixed}}
  - {name: links, effect: number, simulate: {space: cg, arrows: 1.5, links: 0.4}}
  - {name: categories, effect: category, simulate: {arrows: 1.5, categorical: 0.3}}

methods:
  - name: cgsearch
  - name: AIPW
    command: [../.peers/effects/bin/python, peers/run_effects.py, aipw]
    depends: peers/effects.txt
    only: categories
  - name: DoWhy
    command: [../.peers/effects/bin/python, peers/run_effects.py, dowhy]
    depends: peers/effects.txt
    only: curves

seeds: {first: 2000, count: 15}
metrics: [effect_error, effect_covered, effect_width]
