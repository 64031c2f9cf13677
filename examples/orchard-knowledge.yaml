tiers:  # no arrow leads from a later tier to an earlier one
  - [rainfall, temperature, fertiliser]
  - [mildew, aphids]
  - [harvest]
required: ["fertiliser -> harvest"]
