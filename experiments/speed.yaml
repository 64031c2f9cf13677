# yaml-language-server: $schema=schema.json
# Run this on a quiet machine, after `make peers`. The last table is a public file in $CGSEARCH_DATA.
title: Speed beside TOPIC, on one core

data:
  - {name: "sparse DAG, 1,000 x 10", simulate: {arrows: 1.5}, seeds: &ten {first: 1000, count: 10}}
  - {name: "sparse DAG, 1,000 x 50", simulate: {nodes: 50, arrows: 1.5}}
  - {name: "sparse DAG, 10,000 x 10", simulate: {rows: 10000, arrows: 1.5}}
  - {name: "interacting parents, 1,000 x 10", simulate: {arrows: 2, mechanism: gp}, seeds: *ten}
  - name: "chain graph, 1,000 x 10"
    simulate: &chain {space: cg, arrows: 1.2, links: 0.6, component_size: 7}
    seeds: *ten
  - {name: "chain graph, 1,000 x 50", simulate: {<<: *chain, nodes: 50}}
  - {name: &bows "aADMG, 1,000 x 10", simulate: {space: aadmg, arrows: 1.5, links: 0.4}, seeds: {first: 1000, count: 5}}
  - name: "Danube floods, 428 x 31"
    file: $CGSEARCH_DATA/danube_floods/data.csv
    truth: $CGSEARCH_DATA/danube_floods/truth.csv
    seeds: [1000]

methods:
  - {name: cgsearch, skip: *bows}
  - {name: cgsearch, space: aadmg, only: *bows}
  - name: TOPIC
    command: [../.peers/topic/bin/python, peers/run_topic.py, topic]
    depends: [peers/harness.py, peers/topic.txt]

seeds: {first: 1000, count: 2}
metrics: [seconds, shd, peak_mb]
timeout: 300
cores: 1
workers: 1
