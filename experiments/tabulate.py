"""Rewrite the tables in the README and docs/ from the results in out/: `python experiments/tabulate.py`.

A table stands between `<!-- table NAME -->` and `<!-- end -->`. One whose results are incomplete is left as it is.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from cgsearch.studies.summary import pairs
from cgsearch.studies.summary.sections import cells, means, number, reliability

ROOT = Path(__file__).resolve().parent.parent
US = "cgsearch"


def about(name):
    return json.loads((ROOT / "out" / name / "experiment.json").read_text())


def results(name):
    frame = pd.read_csv(ROOT / "out" / name / "results.csv")
    if len(frame) != about(name)["runs"]:
        raise FileNotFoundError(f"out/{name} lacks some of its runs")
    return frame


def ours(name):
    frame = results(name)
    return frame[frame["method"] == US]


def markdown(table):
    table = table.fillna("").reset_index()
    rule = ["---", *["--:"] * (table.shape[1] - 1)]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [table.columns, rule, *table.to_numpy()])


def complete(frame, metric):
    """Means, but none for a cell with a run that failed: the mean of the rest would flatter the method."""
    whole = frame["status"].eq("ok").groupby([frame["data"], frame["method"]]).transform("all")
    return means(frame.assign(status=frame["status"].where(whole)), metric)


def contest(name, metric, overall=False, **more):
    """All methods side by side, with the best of each row in bold."""
    frame = results(name)
    is_distance = metric.endswith("shd")
    if not is_distance:
        frame = frame[~frame["data"].str.startswith("independent")]
    values, text = complete(frame, metric), cells(frame, metric)
    if overall:
        values.loc["**mean of DAGs and chain graphs**"] = mean = structured(values).mean(skipna=False)
        text.loc[values.index[-1]] = mean.map(number)
    best = values.min(axis=1) if is_distance else values.max(axis=1)
    text = text.mask(values.round(2).eq(best.round(2), axis=0), "**" + text + "**")
    if is_distance:
        text["empty graph"] = means(frame, "true_edges").max(axis=1).map(number)
    return markdown(text.assign(**more))


def structured(table):
    return table[~table.index.str.match("independent|aADMG")]


def by_metric(frame, **headings):
    """One method's results, with a column for each metric."""
    return pd.DataFrame({heading: cells(frame, metric).iloc[:, 0] for metric, heading in headings.items()})


def losses():
    """Every row in which some peer, or the empty graph, does better than cgsearch."""
    rows = []
    for name in ("peers", "public"):
        frame = results(name)
        for metric, heading, sign in (("shd", "SHD", 1), ("adjacency_f1", "adjacency F1", -1)):
            table = complete(frame, metric)
            if metric == "shd":
                table["empty graph"] = means(frame, "true_edges").max(axis=1)
            for data, row in table.iterrows():
                peers = (sign * row.drop(US)).dropna()
                lost = ours(name).query("data == @data")["status"].ne("ok").any()
                if len(peers) and (lost or round(peers.min(), 2) < round(sign * row[US], 2)):
                    best = peers.idxmin()
                    rows.append((data, heading, "failed" if lost else number(row[US]), number(row[best]), best))
    if not rows:
        return "On none of these tables does a peer do better."
    return markdown(pd.DataFrame(rows, columns=["data", "metric", US, "best", "by"]).set_index("data"))


def machine(name):
    return "Measured on {system} {processor} with {cores} cores, Python {python} and NumPy {numpy}.".format(
        **about(name)["machine"], **about(name)["versions"]
    )


def speed():
    frame = results("speed")
    seconds = complete(frame, "seconds")
    table = cells(frame, "seconds").add_suffix(", s")
    table["TOPIC's time over ours"] = (seconds["TOPIC"] / seconds[US]).map(number)
    return f"{markdown(table.join(cells(frame, 'shd')[[US, 'TOPIC']].add_suffix(', SHD')))}\n\n{machine('speed')}"


def networks():
    seconds = complete(results("networks"), "seconds")
    times = {"cgsearch, s": seconds[US], "over tabu's time": seconds[US] / seconds.get("tabu", np.nan)}
    return contest("networks", "class_shd", **{heading: column.map(number) for heading, column in times.items()})


def scaling():
    frame = pd.read_csv(ROOT / "out" / "scaling" / "results.csv", index_col="case")
    # Each table is timed on one worker twice, and a run that was held up would pass for a speed-up.
    alone = frame.groupby("size")["alone"].transform("min")
    frame = frame.assign(limit=frame["limit"] * alone / frame["alone"], alone=alone)
    frame.insert(4, "speed-up", frame["alone"] / frame["together"])
    headings = {"alone": "one worker, s", "together": "all, s", "limit": "workers that the driver could serve"}
    figures = frame.drop(columns=["size", "workers"]).map(number).rename(columns=headings)
    return markdown(frame[["size", "workers"]].join(figures))


def many_cores():
    frame = pd.read_csv(ROOT / "out" / "many-cores" / "results.csv", index_col="columns")
    headings = {"driver": "the driver alone", "1": "1 core", "16": "16", "100": "100", "1000": "1,000"}
    return markdown(frame.rename(columns=headings, index="{:,}".format).map("{:,.0f}".format))


def scale():
    table = by_metric(ours("scale"), seconds="seconds", peak_mb="peak MiB", shd="SHD", true_edges="true edges")
    return f"{markdown(table)}\n\n{machine('scale')}"


def decisions(frame, **more):
    headings = {
        "decided_share": "share decided",
        "decided_precision": "right if decided",
        "arrow_precision": "right, of all arrows",
    }
    table = by_metric(frame, **headings, **more)
    table.insert(0, "decided arrows", frame.groupby("data")["decided_arrows"].sum().astype(int))
    return markdown(table)


def with_total(frame):
    return pd.concat([frame, frame.assign(data="**all**")], ignore_index=True)


def ordered():
    """Arrows that point forwards, of those between tiers."""
    frame = with_total(results("ordered"))
    counts = frame.groupby(["method", "data"], sort=False).sum(numeric_only=True).map("{:.0f}".format)
    counts = counts.where(frame["status"].eq("ok").groupby([frame["method"], frame["data"]]).all(), axis=0)
    table = (counts["forward_arrows"] + " of " + counts["tiered_arrows"]).unstack("method")
    table = table.reindex(index=frame["data"].unique(), columns=frame["method"].unique())
    table.insert(0, f"{US}, decided", (counts["decided_forward"] + " of " + counts["decided_tiered"])[US])
    return markdown(table)


def reliable():
    table = reliability(pd.concat(map(ours, ["calibration", "broken", "networks"])))
    return markdown(table.assign(stated=table["stated"].map(percent), right=table["right"].map(percent)))


def paper():
    frame = results("paper").query("status == 'ok' and method != 'default'").set_index("method")
    p_values = np.exp(frame["score"]).map("p = {:.4g}".format)
    initials = frame["graph"].str.replace(r"([a-z])[a-z]+", lambda word: word[1].upper(), regex=True)
    scores = p_values.where(frame["method.preset"] == "pena-hsic", frame["score"].map("{:.2f}".format))
    return markdown(pd.DataFrame({"score": scores, "graph": "`" + initials + "`"}))


def widths():
    right = results("widths").groupby(["method.preset", "method.regressor.width"], sort=False)["arrow_recall"].sum()
    return markdown(right.astype(int).unstack(sort=False).rename_axis("width"))


def strategies():
    frame = results("strategies")
    frame["behind"] = frame.groupby(["data", "seed"])["score"].transform("max") - frame["score"]
    headings = {"behind": "nats behind the best", "shd": "SHD", "graphs": "graphs tried", "fits": "fits"}
    table = pd.DataFrame({heading: cells(frame, metric).stack() for metric, heading in headings.items()})
    return markdown(table[table["fits"] != ""])


def features():
    frame = pd.read_csv(ROOT / "out" / "features" / "results.csv", dtype=str)
    frame["column"] = frame["size"] + ", " + frame["way"]
    return markdown(frame.pivot_table("seconds", "feature", "column", aggfunc="first", sort=False))


def percent(share):
    return "" if np.isnan(share) else f"{share:.1%}"


def pair_accuracy():
    frame = ours("pairs")
    table = pd.DataFrame({"pairs": frame.groupby("data", sort=False).size()})
    for title, metric in {
        "accuracy": "arrow_recall",
        "answered": "decided_share",
        "answers right": "decided_precision",
    }.items():
        table[title] = means(frame, metric)[US].map(percent)
    return markdown(table)


def pair_rates():
    frame = ours("pairs")
    sets = frame[frame["data"].str.match("Tübingen|SIM")].groupby("data", sort=False)
    return markdown(sets.apply(pairs.accuracy_at_rates).map(percent))


def pair_grid():
    table = pairs.summarise_choices(pairs.accuracy_by_choice(results("pairs-grid")))
    return markdown(table.set_index("option", append=True).map(percent))


def beside(name, **headings):
    """Every method under each metric."""
    frame = results(name)
    tables = [cells(frame, metric).add_suffix(heading and f", {heading}") for metric, heading in headings.items()]
    table = pd.concat(tables, axis=1)
    return markdown(table.loc[:, table.ne("").any()])


def blanks():
    frame = results("blanks")
    frame["family"] = frame["data"].str.replace(r" with blanks \w+ \w+", "", regex=True)
    frame["data"] = frame["data"].str.extract(r"with blanks (\w+ \w+)")[0].fillna("none")
    own = frame[frame["method"] == US]
    table, seconds = cells(frame, "shd"), means(own, "seconds")[US]
    table["worst family"] = own.groupby(["data", "family"])["shd"].mean().groupby("data").max().map(number)
    table["right if decided"] = means(own, "decided_precision")[US].map(percent)
    table["time"] = (seconds / seconds["none"]).map(number)
    return markdown(table.rename_axis("blanks"))


def surveys():
    frame = pd.read_csv(ROOT / "out" / "surveys" / "results.csv")
    return (
        "In {tables} tables, {right} of the {arrows} arrows at those columns point the right way,"
        " and {right_causes} of the {causes} that are decided."
    ).format(tables=len(frame), **frame.sum())


def whatif():
    frame = pd.read_csv(ROOT / "out" / "whatif" / "results.csv")
    return markdown(frame.groupby("method", sort=False)[["error", "seconds"]].mean().map("{:.3f}".format))


def headline():
    """The README's figures."""

    def row(name, metric, pick):
        frame = results(name)
        values, empty = pick(complete(frame, metric)), pick(means(frame, "true_edges")).max(axis=1)
        peers = values.drop(columns=US)
        # No one peer takes every network.
        best = peers.min(axis=1).mean() if name == "networks" else peers.mean(skipna=False).min()
        figures = pd.Series({US: values[US].mean(), "best other": best, "no edges": empty.mean()})
        return figures.map(number).mask(figures == figures.min(), "**" + figures.map(number) + "**")

    def only(pattern):
        return lambda table: table[table.index.str.contains(pattern)]

    errors = {
        "Simulated DAGs and chain graphs, 1,000 x 10": row("peers", "shd", structured),
        "The chain graphs among them": row("peers", "shd", only("chain graph|component")),
        "Published simulations, dense (`p10_e40`)": row("public", "shd", only("^p10_e40")),
        "Expert networks, against the best peer on each": row("networks", "class_shd", only("")),
        "Light tunnel, real": row("public", "shd", only("light tunnel")),
        "Sachs, real": row("public", "shd", only("Sachs")),
        "SynTReN, simulated genes": row("public", "shd", only("SynTReN")),
    }
    right = [means(with_total(ours(name)), "decided_precision")[US].iloc[-1] for name in ("calibration", "broken")]
    tiers, surveys = ours("ordered").sum(numeric_only=True), pd.read_csv(ROOT / "out/surveys/results.csv").sum()
    seconds = complete(results("speed"), "seconds")
    ratios = (seconds["TOPIC"] / seconds[US]).map("{:.1f}".format).to_frame("TOPIC's time over ours")
    return f"""{markdown(pd.DataFrame(errors).T.rename_axis("data"))}

Decided arrows are right {right[0]:.0%} of the time on simulations of the model, and {right[1]:.0%} on worlds that \
break it. On the real
tables of development, {tiers.decided_forward:.0f} of {tiers.decided_tiered:.0f} point forwards in a known \
order; on held-out ones, {surveys.right_causes} of {surveys.causes}.

Speed on one core, beside TOPIC, the most accurate peer. Below 1, TOPIC is faster:

{markdown(ratios)}"""


TABLES = {
    "headline": headline,
    "surveys": surveys,
    "scaling": scaling,
    "many-cores": many_cores,
    "series": lambda: beside("series", lagged_shd="", arrow_f1="F1", seconds="s"),
    "series-public": lambda: decisions(ours("series-public"), shd="SHD", true_edges="true edges", seconds="seconds"),
    "regimes": lambda: beside("regimes", shd=""),
    "regimes-public": lambda: decisions(ours("regimes-public"), shd="SHD", true_edges="true edges"),
    "blanks": blanks,
    "effects": lambda: beside("effects", effect_error="error", effect_covered="covered"),
    "effects-public": lambda: beside("effects-public", effect="effect", effect_error="error", effect_width="width"),
    "whatif": whatif,
    "losses": losses,
    "simulated-shd": lambda: contest("peers", "shd", overall=True),
    "simulated-f1": lambda: contest("peers", "adjacency_f1", overall=True),
    "public-shd": lambda: contest("public", "shd"),
    "public-f1": lambda: contest("public", "adjacency_f1"),
    "calibration": lambda: decisions(with_total(ours("calibration"))),
    "networks": networks,
    "broken": lambda: decisions(with_total(ours("broken")), brier="Brier score", shd="SHD"),
    "ordered": ordered,
    "reliability": reliable,
    "public-calibration": lambda: decisions(ours("public")),
    "mixed": lambda: decisions(with_total(ours("mixed")), adjacency_f1="adjacency F1", shd="SHD"),
    "speed": speed,
    "scale": scale,
    "features": features,
    "paper": paper,
    "widths": widths,
    "strategies": strategies,
    "pairs": pair_accuracy,
    "pair-rates": pair_rates,
    "pair-grid": pair_grid,
}


def refresh(block):
    try:
        return f"<!-- table {block[1]} -->\n{TABLES[block[1]]()}\n<!-- end -->"
    except FileNotFoundError as error:
        print(f"The table {block[1]} is left as it is: {error}", file=sys.stderr)
        return block[0]


if __name__ == "__main__":
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
        text = re.sub(r"<!-- table (\S+) -->.*?<!-- end -->", refresh, page.read_text("utf-8"), flags=re.DOTALL)
        page.write_text(text, "utf-8")
