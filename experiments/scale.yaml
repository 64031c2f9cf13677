# yaml-language-server: $schema=schema.json
# Run this on a quiet machine. The last two tables are public files in $CGSEARCH_DATA.
title: Large tables, on two cores

data:
  - {name: "1,000 x 200", simulate: {space: cg, rows: 1000, nodes: 200}}
  - {name: "100,000 x 10", simulate: {space: cg, rows: 100000, nodes: 10}}
  - {name: "100,000 x 20", simulate: {space: cg, rows: 100000, nodes: 20}}
  - {name: "1,000,000 x 20", simulate: {space: cg, rows: 1000000, nodes: 20}}
  - {name: "10,000 x 100", simulate: {space: cg, rows: 10000, nodes: 100}}
  - {name: "10,000 x 1,000", simulate: {space: cg, rows: 10000, nodes: 1000}}
  - {name: "one factor, 1,000 x 30", simulate: {nodes: 30, arrows: 0, mechanism: linear, hidden: 1, hidden_reach: 30}}
  - {name: "wine, 6,497 x 13", file: $CGSEARCH_DATA/cmu/wine-quality/winequality-red-white.mixed.maximum.2.txt}
  - {name: "wearables, 6,264 x 18", file: $CGSEARCH_DATA/slow/wearables.txt}

seeds: [1000]
metrics: [seconds, peak_mb, shd, true_edges]
timeout: 1800
cores: 2
workers: 1
