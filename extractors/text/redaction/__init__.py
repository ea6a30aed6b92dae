"""Take identifiers out of text, at two levels.

`redact` stars personal numbers and handles in every text, character for character. `without_particulars` is for what
is published, and also takes out dates of birth, door numbers and the numbers of vehicles and title deeds.
"""

from extractors.text.redaction.particulars import holds_identifier, without_particulars
from extractors.text.redaction.starring import redact

__all__ = ["holds_identifier", "redact", "without_particulars"]
