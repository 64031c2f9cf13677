# yaml-language-server: $schema=schema.json
# `make peers` sets up the environments. Seeds below 1000 are for tuning, and are never reported.
title: Time series

data:
  - {name: linear, simulate: {nodes: 8, arrows: 1.375, lags: 3, mechanism: linear}}
  - {name: curved, simulate: {nodes: 8, arrows: 1.375, lags: 3}}
  - {name: curved with trend and season, simulate: {nodes: 8, arrows: 1.375, lags: 3, trend: 1, season: 1}}
  - {name: unrelated walks, simulate: {nodes: 5, arrows: 0, lags: 1, walks: 1}}
  - {name: unrelated trends and seasons, simulate: {nodes: 5, arrows: 0, lags: 1, trend: 1, season: 1, period: 30}}
  - name: 25 series under three hidden drivers
    simulate: {rows: 4000, nodes: 25, arrows: 1, lags: 3, drivers: 3}
    seeds: [1000, 1001]
  - {name: "10,000 x 15", simulate: {rows: 10000, nodes: 15, arrows: 1.375, lags: 3}, seeds: [1000]}

methods:
  - name: cgsearch
  - name: PCMCI+
    command: [../.peers/tigramite/bin/python, peers/run_tigramite.py, pcmciplus]
    depends: [peers/harness.py, peers/tigramite.txt]
    skip: 25 series under three hidden drivers  # it takes many minutes
  - name: VAR-LiNGAM
    command: [../.peers/lingam/bin/python, peers/run_lingam.py, var]
    depends: [peers/harness.py, peers/lingam.txt]

seeds: {first: 1000, count: 5}
metrics: [lagged_shd, arrow_f1, seconds]
timeout: 600
