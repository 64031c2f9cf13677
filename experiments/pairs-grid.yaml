# yaml-language-server: $schema=schema.json
# Clary and Jensen, "Alternative Approaches to Discovering Causality with Additive Noise Models": regress each way,
# and choose the direction whose residual depends less on its input. 27 regressions by 5 scores.
title: The poster's grid

data:
  - {dataset: tuebingen, max_rows: 1999}

methods:
  - name: grid
    orient:
      regressor:
        name: [linear, gp, random-forest]
        residuals: [in-sample, split, cross-fitted]
        folds: 10
        transform: [none, tukey-mse, tukey-skew]
      score:
        - {name: entropy, count: edges}
        - {name: dhsic, measure: statistic}
        - {name: dhsic, measure: p-value}
        - {name: dhsic, measure: statistic, width: 2}
        - {name: gaussian-bic, count: edges}
      reuse_fits: true

metrics: [arrow_recall]
workers: 1  # so that the five scores find each regression in the same process
