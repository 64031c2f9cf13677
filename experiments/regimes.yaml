# yaml-language-server: $schema=schema.json
# `make peers` sets up the environments. Seeds below 1000 are for tuning, and are never reported.
title: Experiments, with a control and six regimes of 300 rows

data:
  - name: linear, set and known
    simulate: &set {rows: 2100, regimes: 6, arrows: 1.5, mechanism: linear}
  - name: linear, shifted and unknown
    simulate: &shifted {<<: *set, intervention: shift, known_targets: false}
  - name: curved, set and known
    simulate: {<<: *set, mechanism: additive}
  - name: curved, shifted and unknown
    simulate: {<<: *shifted, mechanism: additive}
  - name: chain graph, set and known
    simulate: {<<: *set, mechanism: additive, space: cg, arrows: 1}
  - name: chain graph, shifted and unknown
    simulate: {<<: *shifted, mechanism: additive, space: cg, arrows: 1}

methods:
  - {name: cgsearch}
  - name: GIES
    command: [../.peers/regimes/bin/python, peers/run_gies.py, gies]
    depends: &peers [peers/harness.py, peers/regimes.txt]
    only: ["linear, set and known", "curved, set and known", "chain graph, set and known"]
  - name: UT-IGSP
    command: [../.peers/regimes/bin/python, peers/run_igsp.py, igsp]
    depends: *peers

seeds: {first: 1000, count: 8}
metrics: [shd, adjacency_f1, arrow_f1]
timeout: 120
