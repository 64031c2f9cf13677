"""Rewrite the tables in docs/ from the results in out/: `python experiments/tabulate.py`.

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


def contest(name, metric, overall=False):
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
    return markdown(text)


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


TABLES = {
    "losses": losses,
    "simulated-shd": lambda: contest("peers", "shd", overall=True),
    "simulated-f1": lambda: contest("peers", "adjacency_f1", overall=True),
    "public-shd": lambda: contest("public", "shd"),
    "public-f1": lambda: contest("public", "adjacency_f1"),
    "calibration": lambda: decisions(with_total(ours("calibration"))),
    "networks": lambda: contest("networks", "class_shd"),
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
    for page in ROOT / "docs" / "benchmarks.md", ROOT / "docs" / "pairs.md":
        text = re.sub(r"<!-- table (\S+) -->.*?<!-- end -->", refresh, page.read_text("utf-8"), flags=re.DOTALL)
        page.write_text(text, "utf-8")
