# yaml-language-server: $schema=schema.json
title: Public experiments

data:
  - name: light tunnel, targets withheld
    file: $CGSEARCH_DATA/regimes/light_tunnel/data.csv
    truth: $CGSEARCH_DATA/regimes/light_tunnel/truth.csv
    regime: regime
  - &sachs
    name: Sachs, against the reconstructed graph
    file: $CGSEARCH_DATA/regimes/sachs/data.csv
    truth: $CGSEARCH_DATA/regimes/sachs/truth.csv
    regime: regime
    targets: $CGSEARCH_DATA/regimes/sachs/targets.csv
  - {<<: *sachs, name: "Sachs, against the prior consensus", truth: $CGSEARCH_DATA/regimes/sachs/truth18.csv}

seeds: [1000]
metrics: [shd, arrow_f1, decided_arrows, decided_precision]
timeout: 1800
