# yaml-language-server: $schema=schema.json
title: Random draws, exhaustive search and hill-climbing

data:
  - {name: 4 columns, simulate: {space: cg, nodes: 4, rows: 300}}
  - {name: 8 columns, simulate: {space: cg, nodes: 8, rows: 300}}

methods:
  - {name: exhaustive, strategy: exhaustive, only: 4 columns}
  - {name: "1,000 random", strategy: {name: random, draws: 1000}}
  - {name: 100 random, strategy: {name: random, draws: 100}, cache_mb: [1024, 0], only: 4 columns}
  - {name: hill-climb, strategy: hill-climb}
  - {name: hill-climb without a cache, strategy: hill-climb, cache_mb: 0, only: 4 columns}

seeds: {first: 1000, count: 3}
metrics: [score, shd, graphs, fits, seconds]
timeout: 600
