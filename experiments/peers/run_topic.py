"""TOPIC, from the package causalchange, with its defaults."""

import causalchange
import pandas as pd
from harness import serve


def topic(values, seed):
    model = causalchange.Topic()
    model.fit(pd.DataFrame(values).rename(columns=str))
    return model.graph_.edges(), []


serve(topic=topic)
