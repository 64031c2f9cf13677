# yaml-language-server: $schema=schema.json
# `make bench-networks` sets up the peers and samples the tables in build/networks. The first five are public files in
# $CGSEARCH_DATA. tabu needs conda, and is left out until `make tabu` has installed it.
title: Accuracy beside the peers, on the networks of the bnlearn repository

data:
  - name: asia
    file: $CGSEARCH_DATA/networks/asia/data.csv
    truth: $CGSEARCH_DATA/networks/asia/truth.csv
  - name: child
    file: $CGSEARCH_DATA/networks/child/data.csv
    truth: $CGSEARCH_DATA/networks/child/truth.csv
  - name: alarm
    file: $CGSEARCH_DATA/networks/alarm/data.csv
    truth: $CGSEARCH_DATA/networks/alarm/truth.csv
  - name: insurance
    file: $CGSEARCH_DATA/networks/insurance/data.csv
    truth: $CGSEARCH_DATA/networks/insurance/truth.csv
  - name: ecoli70
    file: $CGSEARCH_DATA/networks/ecoli70/data.csv
    truth: $CGSEARCH_DATA/networks/ecoli70/truth.csv
  - name: cancer
    file: ../build/networks/cancer/data.csv
    truth: ../build/networks/cancer/truth.csv
  - name: earthquake
    file: ../build/networks/earthquake/data.csv
    truth: ../build/networks/earthquake/truth.csv
  - name: survey
    file: ../build/networks/survey/data.csv
    truth: ../build/networks/survey/truth.csv
  - name: sachs
    file: ../build/networks/sachs/data.csv
    truth: ../build/networks/sachs/truth.csv
  - name: water
    file: ../build/networks/water/data.csv
    truth: ../build/networks/water/truth.csv
  - name: mildew
    file: ../build/networks/mildew/data.csv
    truth: ../build/networks/mildew/truth.csv
    types: {dm_3: category, dm_4: category, udbytte: category}  # too many labels to be read so unasked
  - name: barley
    file: ../build/networks/barley/data.csv
    truth: ../build/networks/barley/truth.csv
    types: {sort: category}  # too many labels to be read so unasked
  - name: hailfinder
    file: ../build/networks/hailfinder/data.csv
    truth: ../build/networks/hailfinder/truth.csv
  - name: hepar2
    file: ../build/networks/hepar2/data.csv
    truth: ../build/networks/hepar2/truth.csv
  - name: win95pts
    file: ../build/networks/win95pts/data.csv
    truth: ../build/networks/win95pts/truth.csv
  - name: magic-niab
    file: ../build/networks/magic-niab/data.csv
    truth: ../build/networks/magic-niab/truth.csv
  - name: magic-irri
    file: ../build/networks/magic-irri/data.csv
    truth: ../build/networks/magic-irri/truth.csv

methods:
  - name: cgsearch
  - name: MIIC
    command: [../.peers/miic/bin/python, peers/run_miic.py, miic]
    depends: [peers/harness.py, peers/miic.txt]
    skip: &gaussian [ecoli70, magic-niab, magic-irri]
  - name: FLOP
    command: [../.peers/flop/bin/python, peers/run_flop.py, flop]
    depends: [peers/harness.py, peers/flop.txt]
    only: *gaussian
  - name: tabu
    command: [../.peers/tabu/bin/Rscript, peers/run_tabu.R, "{data}", "{seed}"]
    version: bnlearn 5.1
    optional: true

seeds: [1000]
metrics: [class_shd, adjacency_f1, brier, seconds]
timeout: 1800
