# yaml-language-server: $schema=schema.json
# Run this on a quiet machine, after `make peers`.
title: Speed beside TOPIC, on one core

data:
  - {name: "1,000 x 10", simulate: {rows: 1000, nodes: 10, arrows: 1.5}, seeds: {first: 1000, count: 10}}
  - {name: "1,000 x 50", simulate: {rows: 1000, nodes: 50, arrows: 1.5}}
  - {name: "10,000 x 10", simulate: {rows: 10000, nodes: 10, arrows: 1.5}}
  - {name: "1,000 x 20", simulate: {rows: 1000, nodes: 20, arrows: 1.5}, seeds: [1000]}

methods:
  - name: cgsearch
  - name: TOPIC
    command: [../.peers/topic/bin/python, peers/run_topic.py, topic]
    depends: [peers/harness.py, peers/topic.txt]
  - {name: cgsearch, score: [hsic, gaussian-bic], only: "1,000 x 20"}

seeds: {first: 1000, count: 2}
metrics: [seconds, shd, peak_mb]
timeout: 300
cores: 1
workers: 1
