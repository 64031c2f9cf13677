# yaml-language-server: $schema=schema.json
# J. M. Peña, "Learning Causal AMP Chain Graphs". The score of pena-hsic is the natural log of a p-value.
title: The paper's study of the weather data

data:
  - {name: four columns, dataset: dwd, columns: [altitude, temperature, precipitation, sunshine]}
  - {name: precipitation and temperature, dataset: dwd, columns: [precipitation, temperature]}
  - {name: precipitation and sunshine, dataset: dwd, columns: [precipitation, sunshine]}

methods:
  - {name: as published, preset: [pena-hsic, pena-bic], only: four columns}
  - name: every graph
    preset: [pena-hsic, pena-bic]
    space: [cg, aadmg]  # the paper could not search the aADMGs
    strategy: exhaustive
    only: four columns
  - name: three known edges
    preset: [pena-hsic, pena-bic]
    graph: altitude -> temperature; altitude -> precipitation; altitude -> sunshine
    only: four columns
  - name: one arrow
    preset: pena-hsic
    graph: [precipitation -> temperature, temperature -> precipitation]
    only: precipitation and temperature
  - name: one arrow
    preset: pena-hsic
    graph: [precipitation -> sunshine, sunshine -> precipitation]
    only: precipitation and sunshine
  - {name: default, only: four columns}

metrics: [score, graph, arrow_recall]
