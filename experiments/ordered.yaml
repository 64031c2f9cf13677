# yaml-language-server: $schema=schema.json
# Needs `make peers`, and the public files in $CGSEARCH_DATA. The tiers are model-labelled: first come the columns that
# birth, design or the calendar fixes. They judge the arrows, and no method is told of them.
title: Arrows against a known order, on real tables

data:
  - name: NHEFS
    file: $CGSEARCH_DATA/effects/nhefs.csv
    tiers: [[sex, race, age], "*", [qsmk, wt82_71, death]]
  - name: job training
    file: $CGSEARCH_DATA/effects/lalonde/experiment.csv
    tiers: [[age, black, hispanic], "*", [re74], [re75], [re78]]
  - name: penguins
    file: $CGSEARCH_DATA/ordered/penguins.csv
    tiers: [[species, island, sex, year], "*"]
  - name: Galton
    file: $CGSEARCH_DATA/ordered/galton-stature.mixed.txt
    exclude: [family]
    tiers: [[father, mother, Gender], [Height]]
  - name: weather
    file: $CGSEARCH_DATA/dwd/dwd.csv
    tiers: [[altitude, latitude, longitude], "*"]
  - name: abalone
    file: $CGSEARCH_DATA/cmu/abalone/abalone.mixed.maximum.3.txt
    tiers: [[Sex, Rings], "*"]
  - name: airfoil
    file: $CGSEARCH_DATA/cmu/airfoil-self-noise/airfoil-self-noise.continuous.txt
    tiers: [[Chord, Attack, Velocity], "*", [Pressure]]
  - name: cars
    file: $CGSEARCH_DATA/cmu/auto-mpg/auto-mpg.data.mixed.max.3.categories.txt
    tiers: [[modelyear, origin], "*", [acceleration, mpg]]
  - name: forest fires
    file: $CGSEARCH_DATA/cmu/algerian-forest-fires/algerian-forest-fires.mixed.maximum.2.txt
    time: none  # it is a daily series, and its clock would leave the first tier
    tiers: [[Region, day, month], [Temperature, RH, Ws, Rain], [FFMC, DMC, DC], [ISI, BUI], [FWI]]
  - name: yachts
    file: $CGSEARCH_DATA/cmu/yacht-hydrodynamics/yacht.hydrodynamics.continuous.txt
    tiers: ["*", [res-resist]]

methods:
  - name: cgsearch
  - name: TOPIC
    command: [../.peers/topic/bin/python, peers/run_topic.py, topic]
    depends: [peers/harness.py, peers/topic.txt]
    skip: &blanks [NHEFS, penguins]  # it takes no blanks
  - name: BOSS
    command: [../.peers/andrey/bin/python, peers/run_andrey.py, boss]
    depends: [peers/harness.py, peers/andrey.txt]
    skip: *blanks

seeds: [1000]
metrics: [forward_share, decided_forward_share, decided_forward]
timeout: 1800
