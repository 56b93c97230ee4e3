"""The reader against the truth on walked pages: each label's precision and recall, and whole pages' showings.

python benchmarks/labelling.py --checkout unseen --sites 40
"""

import json
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Literal

import click

from policy.env.mix import TRAINED_LAYOUTS
from policy.env.walks import walk
from policy.model.storage import SHIPPED
from policy.pages.labels import Label
from policy.pages.reader import Reader
from policy.pages.reading import Reading

FIRST_SEED = 10**9  # beyond any that training draws


@click.command()
@click.option("--sites", default=44)
@click.option("--checkout", type=click.Choice(["plain", "random", "unseen"]), default="plain")
@click.option("--model", type=Path, default=SHIPPED)
def main(sites: int, checkout: Literal["plain", "random", "unseen"], model: Path) -> None:
    reader, counts = Reader.load(model), Counter[tuple[str, str]]()
    for number in range(sites):
        layout = TRAINED_LAYOUTS[number % len(TRAINED_LAYOUTS)] if checkout == "plain" else "random"
        for page, truth, names in walk(FIRST_SEED + number, layout, True, checkout, steps=20):
            labels = reader.label(page, names)
            for found, true in zip(labels, truth, strict=True):
                for kind, own in (("found", found), ("true", true), ("right", found & true)):
                    counts.update((kind, label) for label in (*own, *["all"] * len(own)))
            ours, theirs = (Reading(page, each, names, date(2027, 1, 1)) for each in (labels, truth))
            counts["true", "pages"] += 1
            counts["right", "stage"] += ours.stage == theirs.stage
            counts["right", "rows"] += ours.rows == theirs.rows
    figures: dict[str, object] = {"pages": counts["true", "pages"]}
    figures |= {name: round(counts["right", name] / counts["true", "pages"], 3) for name in ("stage", "rows")}
    for label in ("all", *(each for each in Label if counts["true", each])):
        figures[label] = [
            round(counts["right", label] / max(counts[of, label], 1), 3) for of in ("found", "true")
        ]
    click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
