# yaml-language-server: $schema=schema.json
title: Worlds that break the model

data:
  - name: unbroken
    simulate: &base {arrows: 1.5, mechanism: mixed, noise: mixed}
  - name: hidden causes
    simulate: {<<: *base, hidden: 2, hidden_reach: 3, hidden_kind: &kinds [gaussian, skewed, curved, populations]}
  - name: a hidden cause alone
    simulate: {nodes: 5, arrows: 0, mechanism: linear, noise: mixed, hidden: 1, hidden_reach: 5, hidden_kind: *kinds}
  - {name: noisy measurement, simulate: {<<: *base, noisy: 0.5}}
  - {name: selection, simulate: {<<: *base, selection: 0.5}}
  - {name: floors and ceilings, simulate: {<<: *base, bounded: 0.5}}
  - {name: rounding, simulate: {<<: *base, rounded: 1}}
  - {name: ratings, simulate: {<<: *base, ratings: 0.5}}
  - {name: distortion, simulate: {<<: *base, distorted: 0.5}}
  - {name: feedback, simulate: {<<: *base, feedback: 2}}
  - {name: blanks by chance, simulate: {<<: *base, blanks: 0.15}}
  - {name: blanks where a column is high, simulate: {<<: *base, blanks_where_high: 0.4}}
  - name: many at once
    simulate: {<<: *base, hidden: 1, hidden_reach: 3, selection: 0.2, distorted: 0.3, noisy: 0.3, bounded: 0.2, ratings: 0.2}

seeds: {first: 1000, count: 10}
metrics: [decided_precision, decided_share, arrow_precision, brier, shd, check_passed]
