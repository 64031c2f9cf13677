# yaml-language-server: $schema=schema.json
title: Tables with a third of the columns categorical

data:
  - name: DAG
    simulate: {arrows: 1.5, categorical: 0.33, mechanism: [linear, additive, mixed], noise: mixed}
  - name: chain graph
    simulate: {space: cg, categorical: 0.33, mechanism: mixed, noise: mixed}

seeds: {first: 1000, count: 10}
metrics: [adjacency_f1, decided_precision, decided_share, shd]
