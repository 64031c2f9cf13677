# yaml-language-server: $schema=schema.json
# The paper takes the kernel width under which two-column comparisons get the three known directions right.
title: The paper's choice of kernel width

data:
  - {name: temperature, dataset: dwd, columns: [altitude, temperature]}
  - {name: precipitation, dataset: dwd, columns: [altitude, precipitation]}
  - {name: sunshine, dataset: dwd, columns: [altitude, sunshine]}

methods:
  - name: gp
    preset: [pena-hsic, pena-bic]
    regressor: {width: [0.01, 0.1, 0.5, 1, 2, 10, distances]}
    space: dag
    strategy: exhaustive

metrics: [arrow_recall, graph]
