"""What each charge consists of, from a model-written table: the law's elements and the acts that usually meet them."""

import csv
from functools import cache
from importlib.resources import files

from schemas.causes import CausePath, cause_tree


@cache
def conduct_by_charge() -> dict[CausePath, str]:
    """Phrases between spaces. The rarest charges have none."""
    lines = (files("schemas") / "data" / "criminal-conduct.tsv").read_text("utf-8").splitlines()
    tree = cause_tree("criminal")
    return {tree.forms[row["charge"]]: row["conduct"] for row in csv.DictReader(lines, delimiter="\t")}
