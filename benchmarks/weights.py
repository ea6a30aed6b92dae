"""Try a comparison's weights on an open case base, and ship them."""

import tomli_w

from extractors.rulebook import DATA
from schemas.textfiles import read_toml

SHIPPED = DATA / "schemes/weights.toml"
HEADING = (
    "# Written by `python -m benchmarks.triplets --write` and `python -m benchmarks.retrieval CASEBASE --write`.\n\n"
)


def compare_by(base, domain, comparison):
    """Nothing on disk changes."""
    base.scheme = base.scheme.model_copy(update={"comparison": base.scheme.comparison | {domain: comparison}})


def write_comparison(domain, comparison):
    tables = read_toml(SHIPPED)
    tables["comparison"][domain] = comparison.model_dump(exclude_defaults=True)
    SHIPPED.write_text(HEADING + tomli_w.dumps(tables), encoding="utf-8")
