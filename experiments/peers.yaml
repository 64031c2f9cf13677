# yaml-language-server: $schema=schema.json
# `make peers` sets up the environments. Seeds below 1000 are for tuning, and are never reported.
title: Accuracy beside the peers, on simulations

data:
  - {name: additive, simulate: {arrows: 1.5}}
  - {name: additive scale-free, simulate: {arrows: 2, topology: scale-free}}
  - {name: joint GP, simulate: {arrows: 1.5, mechanism: gp}}
  - {name: neural, simulate: {arrows: 1.5, mechanism: neural}}
  - {name: heteroscedastic, simulate: {arrows: 1.5, noise: heteroscedastic}}
  - {name: linear, simulate: {arrows: 1.5, mechanism: linear, noise: [uniform, skewed, heavy-tailed]}}
  - {name: sparse chain graph, simulate: {space: cg, arrows: 1, links: 0.3, noise: [gaussian, skewed]}}
  - {name: dense chain graph, simulate: {space: cg, arrows: 2, links: 0.6, noise: [gaussian, skewed]}}
  - {name: neural chain graph, simulate: {space: cg, arrows: 1.5, links: 0.4, mechanism: neural}}
  - name: large component
    simulate: {space: cg, arrows: 0.4, links: 1, large_component: 9, link_strength: 5, noise: [gaussian, skewed]}
  - {name: groups, simulate: {arrows: 1.5, group_size: 10, traits: [0, 0.3]}}
  - {name: aADMG with bows, simulate: {space: aadmg, arrows: 1.5, links: 0.4}}
  - {name: independent, simulate: {arrows: 0, noise: [gaussian, skewed, counts, spiked, heavy-tailed, cauchy]}}

methods:
  - {name: cgsearch, skip: aADMG with bows}
  - {name: cgsearch, space: aadmg, only: aADMG with bows}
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
    only: [additive, sparse chain graph, aADMG with bows]  # it takes longer than all the others together

seeds: {first: 1000, count: 5}
metrics: [shd, adjacency_f1, arrow_f1, undirected_f1]
timeout: 600
