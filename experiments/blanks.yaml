# yaml-language-server: $schema=schema.json
# `make peers` sets up MVPC's environment.
title: Tables with blanks

data:
  - {name: curved, simulate: &curved {arrows: 1.5, mechanism: [additive, gp, neural]}}
  - {name: linear, simulate: &linear {arrows: 1.5, mechanism: linear, noise: [uniform, skewed]}}
  - {name: spread, simulate: &spread {arrows: 1.5, noise: heteroscedastic}}
  - {name: linked, simulate: &linked {space: cg}}
  - {name: mixed, simulate: &mixed {arrows: 1.5, mechanism: mixed, noise: mixed, categorical: 0.3}}
  - {name: curved with blanks by chance, simulate: {<<: *curved, blanks: 0.15}}
  - {name: linear with blanks by chance, simulate: {<<: *linear, blanks: 0.15}}
  - {name: spread with blanks by chance, simulate: {<<: *spread, blanks: 0.15}}
  - {name: linked with blanks by chance, simulate: {<<: *linked, blanks: 0.15}}
  - {name: mixed with blanks by chance, simulate: {<<: *mixed, blanks: 0.15}}
  - {name: curved with blanks where high, simulate: {<<: *curved, blanks_where_high: 0.4}}
  - {name: linear with blanks where high, simulate: {<<: *linear, blanks_where_high: 0.4}}
  - {name: spread with blanks where high, simulate: {<<: *spread, blanks_where_high: 0.4}}
  - {name: linked with blanks where high, simulate: {<<: *linked, blanks_where_high: 0.4}}
  - {name: mixed with blanks where high, simulate: {<<: *mixed, blanks_where_high: 0.4}}

methods:
  - {name: cgsearch}
  - {name: dropping rows, blanks: drop}
  - name: MVPC
    command: [../.peers/causal-learn/bin/python, peers/run_causal_learn.py, mvpc]
    depends: [peers/harness.py, peers/causal-learn.txt]

seeds: {first: 1000, count: 8}
metrics: [shd, decided_precision, decided_share, brier]
timeout: 600
