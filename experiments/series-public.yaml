# yaml-language-server: $schema=schema.json
title: Public series, judged by which column drives which at any lag

data:
  - name: iller
    file: $CGSEARCH_DATA/series/iller/data.csv
    truth: $CGSEARCH_DATA/series/iller/truth.csv
  - name: netsim
    file: $CGSEARCH_DATA/series/netsim/data.csv
    truth: $CGSEARCH_DATA/series/netsim/truth.csv
  - name: feedback
    file: $CGSEARCH_DATA/series/feedback/data.csv
    truth: $CGSEARCH_DATA/series/feedback/truth.csv
  - name: storm
    file: $CGSEARCH_DATA/series/storm/data.csv
    truth: $CGSEARCH_DATA/series/storm/truth.csv
  - name: web
    file: $CGSEARCH_DATA/series/web/data.csv
    truth: $CGSEARCH_DATA/series/web/truth.csv
  - name: rivers
    file: $CGSEARCH_DATA/series/rivers/data.csv
    truth: $CGSEARCH_DATA/series/rivers/truth.csv

seeds: [1000]
metrics: [shd, arrow_f1, decided_arrows, decided_precision, seconds]
timeout: 1800
