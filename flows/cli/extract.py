"""`causeway extract`."""

from typing import Any

from extractors.judgment.coding import Coder
from extractors.preparation import Preparer, preparer
from extractors.readers import read_records
from extractors.rulebook import read_scheme, user_rules
from extractors.text.cleaning import tidy
from flows.cli.output import print_json
from schemas.elements import hand_coded
from schemas.errors import UserError
from schemas.options import ExtractOptions
from schemas.records import SECTIONS, Judgment
from schemas.rules import TextSettings

_PLAIN = ("title", "court", "case_number", "date", "case_type", "document_type", "instance", "outcome", "cause_source")


def line(judgment: Judgment, text: Preparer, coder: Coder) -> dict[str, Any]:
    sections = {name: judgment.sections[name] for name in SECTIONS if name in judgment.sections}
    prepared = text.prepare(judgment)
    evidence = hand_coded(judgment.record.coding) or coder.code(
        judgment.folded, judgment.sections, judgment.cause_paths, judgment.case_type
    )
    return {
        "id": judgment.id,
        "content_hash": judgment.content_hash,
        "source": judgment.record.source,
        **{name: getattr(judgment, name) or None for name in _PLAIN},
        "causes": [path[-1] for path in judgment.cause_paths],
        "cause_paths": judgment.cause_paths,
        "parties": [party._asdict() for party in judgment.parties],
        "defendants": judgment.defendants,
        "articles": judgment.articles,
        "sections": {
            name: tidy("\n".join(judgment.text[start:end] for start, end, _ in spans))
            for name, spans in sections.items()
        },
        "spans": {
            name: {
                "start": spans[0].start,
                "end": spans[-1].end,
                "template": spans[0].template,
                "parts": [span[:2] for span in spans],
            }
            for name, spans in sections.items()
        },
        "fact": prepared.fact,
        "claim": prepared.claim,
        "elements": [found.described(judgment.text) for found in evidence],
        "rejected": str(judgment.rejected) if judgment.rejected else None,
    }


def extract(options: ExtractOptions) -> None:
    if not options.sources:
        raise UserError("Give at least one source: `causeway extract SOURCE...`.")
    rules = user_rules(options.rules, options.column)
    text, coder = preparer(TextSettings(rules=rules)), Coder(read_scheme(options.scheme))
    for record in read_records(options.sources, rules):
        print_json(line(text.understand(record), text, coder))
