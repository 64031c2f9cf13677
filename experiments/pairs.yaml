# yaml-language-server: $schema=schema.json
# Needs the public pair collections that docs/pairs.md lists, in $CGSEARCH_DATA/pairs.
title: Cause-effect pairs, with the default settings

data:
  - {name: Tübingen, dataset: tuebingen}
  - {name: SIM, pairs: $CGSEARCH_DATA/pairs/sim}
  - {name: SIM-c, pairs: $CGSEARCH_DATA/pairs/sim-c}
  - {name: SIM-ln, pairs: $CGSEARCH_DATA/pairs/sim-ln}
  - {name: SIM-G, pairs: $CGSEARCH_DATA/pairs/sim-g}
  - {name: AN, pairs: $CGSEARCH_DATA/pairs/an}
  - {name: AN-s, pairs: $CGSEARCH_DATA/pairs/an-s}
  - {name: LS, pairs: $CGSEARCH_DATA/pairs/ls}
  - {name: LS-s, pairs: $CGSEARCH_DATA/pairs/ls-s}
  - {name: MN-U, pairs: $CGSEARCH_DATA/pairs/mn-u}
  - {name: independent, simulate: {nodes: 2, arrows: 0, noise: mixed}, seeds: &draws {first: 1000, count: 50}}
  - {name: linear-Gaussian, simulate: {nodes: 2, mechanism: linear}, seeds: *draws}
  - {name: "linear, Cauchy noise", simulate: {nodes: 2, mechanism: linear, noise: cauchy}, seeds: *draws}
  - {name: "linear, small counts", simulate: {nodes: 2, mechanism: linear, noise: counts}, seeds: *draws}
  - {name: "linear, mostly zeros", simulate: {nodes: 2, mechanism: linear, noise: spiked}, seeds: *draws}

methods:
  - {name: cgsearch, orient: {}}

metrics: [arrow_recall, decided_share, decided_precision, seconds]
