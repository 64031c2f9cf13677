# yaml-language-server: $schema=schema.json
title: Effects on public tables

data:
  - name: nhefs  # the textbook's adjustment stands in for the truth
    file: $CGSEARCH_DATA/effects/nhefs.csv
    effect: {treatment: qsmk, outcome: wt82_71, is: 3.5}
  - name: lalonde  # the truth is the experiment's estimate, with a standard error of 671
    file: $CGSEARCH_DATA/effects/lalonde/observational_cps.csv
    effect: {treatment: treat, outcome: re78, among: treated, is: 1794}
  - {name: ihdp 1, file: $CGSEARCH_DATA/effects/ihdp/data1.csv, effect: {treatment: treatment, outcome: y, is: 4.01607}}
  - {name: ihdp 2, file: $CGSEARCH_DATA/effects/ihdp/data2.csv, effect: {treatment: treatment, outcome: y, is: 4.05084}}
  - {name: ihdp 3, file: $CGSEARCH_DATA/effects/ihdp/data3.csv, effect: {treatment: treatment, outcome: y, is: 4.09916}}
  - {name: ihdp 4, file: $CGSEARCH_DATA/effects/ihdp/data4.csv, effect: {treatment: treatment, outcome: y, is: 4.27368}}
  - {name: ihdp 5, file: $CGSEARCH_DATA/effects/ihdp/data5.csv, effect: {treatment: treatment, outcome: y, is: 4.16244}}

methods:
  - {name: cgsearch, skip: [nhefs, lalonde]}
  - name: cgsearch
    only: nhefs
    knowledge:
      tiers:
        - [sex, age, race, education, smokeintensity, smokeyrs, exercise, active, wt71, income, cholesterol]
        - [qsmk]
        - [wt82_71, death]
  - name: cgsearch
    only: lalonde
    knowledge: {tiers: [[age, education, black, hispanic, married, nodegree, re74, re75], [treat], [re78]]}
  - name: AIPW
    command: [../.peers/effects/bin/python, peers/run_effects.py, aipw]
    depends: peers/effects.txt
    skip: [nhefs, lalonde]

seeds: [1000]
metrics: [effect, effect_error, effect_covered, effect_width]
