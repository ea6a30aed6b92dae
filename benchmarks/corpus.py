"""Where the benchmarks find real judgments."""

import os
from pathlib import Path

CORPUS = Path(os.environ.get("CAUSEWAY_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
