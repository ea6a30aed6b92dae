"""Rewrite the bundled sample: run `python -m tests.fiction` in the repository root."""

import json
from pathlib import Path

from . import SAMPLE_SIZES, sample


def main() -> None:
    folder = Path(__file__).resolve().parents[2] / "flows" / "sample"
    folder.mkdir(parents=True, exist_ok=True)
    for case_type in SAMPLE_SIZES:
        lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in sample(case_type)]
        (folder / f"{case_type}.jsonl").write_text("".join(lines), encoding="utf-8", newline="\n")
        print(f"{case_type}.jsonl: {len(lines)} records")


if __name__ == "__main__":
    main()
