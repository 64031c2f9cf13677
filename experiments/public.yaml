# yaml-language-server: $schema=schema.json
# Needs `make peers`, and the public files that docs/benchmarks.md lists, in $CGSEARCH_DATA.
title: Accuracy beside the peers, on public data

data:
  - {name: weather, dataset: dwd}
  - name: Sachs
    file: $CGSEARCH_DATA/sachs/observational.csv
    truth: $CGSEARCH_DATA/sachs/truth.csv
  - name: light tunnel
    file: $CGSEARCH_DATA/light_tunnel/data20.csv
    truth: $CGSEARCH_DATA/light_tunnel/truth.csv
  - name: SynTReN
    file: $CGSEARCH_DATA/grandag/syntren/data*.csv
    truth: $CGSEARCH_DATA/grandag/syntren/truth*.csv
  - name: p10_e10
    file: $CGSEARCH_DATA/grandag/p10_e10/data*.csv
    truth: $CGSEARCH_DATA/grandag/p10_e10/truth*.csv
  - name: p10_e40
    file: $CGSEARCH_DATA/grandag/p10_e40/data*.csv
    truth: $CGSEARCH_DATA/grandag/p10_e40/truth*.csv
  - name: p20_e20
    file: $CGSEARCH_DATA/grandag/p20_e20/data*.csv
    truth: $CGSEARCH_DATA/grandag/p20_e20/truth*.csv
  - name: sf_p10_e10
    file: $CGSEARCH_DATA/grandag/sf_p10_e10/data*.csv
    truth: $CGSEARCH_DATA/grandag/sf_p10_e10/truth*.csv
  - name: sf_p10_e40
    file: $CGSEARCH_DATA/grandag/sf_p10_e40/data*.csv
    truth: $CGSEARCH_DATA/grandag/sf_p10_e40/truth*.csv

methods:
  - name: cgsearch
  - name: TOPIC
    command: [../.peers/topic/bin/python, peers/run_topic.py, topic]
    depends: [peers/harness.py, peers/topic.txt]
  - name: PC-RCoT
    command: [../.peers/andrey/bin/python, peers/run_andrey.py, pc]
    depends: &andrey [peers/harness.py, peers/andrey.txt]
  - name: GES-Andrey
    command: [../.peers/andrey/bin/python, peers/run_andrey.py, ges]
    depends: *andrey
  - name: BOSS
    command: [../.peers/andrey/bin/python, peers/run_andrey.py, boss]
    depends: *andrey
  - name: PC
    command: [../.peers/causal-learn/bin/python, peers/run_causal_learn.py, pc]
    depends: &causal-learn [peers/harness.py, peers/causal-learn.txt]
  - name: GES
    command: [../.peers/causal-learn/bin/python, peers/run_causal_learn.py, ges]
    depends: *causal-learn
  - name: DirectLiNGAM
    command: [../.peers/lingam/bin/python, peers/run_lingam.py, direct]
    depends: &lingam [peers/harness.py, peers/lingam.txt]
  - name: CAM-UV
    command: [../.peers/lingam/bin/python, peers/run_lingam.py, camuv]
    depends: *lingam
    only: [weather, Sachs, p10_e10, p10_e40]  # it is slow

seeds: [1000]
metrics: [shd, adjacency_f1, arrow_f1, decided_share, decided_precision]
timeout: 1800
