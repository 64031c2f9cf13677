# yaml-language-server: $schema=schema.json
title: How often a decided arrow is right

data:
  - name: DAG
    simulate: &base {rows: [200, 1000], arrows: 1.5, mechanism: mixed, noise: mixed}
  - {name: chain graph, simulate: {<<: *base, space: cg}}
  - {name: heteroscedastic, simulate: {<<: *base, noise: heteroscedastic}}
  - {name: half linear-Gaussian, simulate: {<<: *base, linear_gaussian: 0.5}}
  - {name: all linear-Gaussian, simulate: {<<: *base, linear_gaussian: 1}}
  - {name: hidden causes, simulate: {<<: *base, hidden: 2}}

seeds: {first: 1000, count: 10}
metrics: [decided_precision, decided_share, arrow_precision, brier, check_passed]
