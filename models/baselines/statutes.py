"""The articles of a user's file of statutes, named as a dataset cites them."""

import re
from pathlib import Path

import xxhash

from extractors.judgment.provisions import read_provisions
from extractors.judgment.statutes import spelt
from extractors.readers import read_records
from extractors.text.citations import NUMERAL
from schemas.errors import UserError
from schemas.rules import Rules
from schemas.storage.dataset import Dataset

# A whole line, so not a sentence that names a law, nor a numbered entry of an annex.
_TITLE = re.compile(r"《?((?:中华人民共和国|最高人民)[^，。：；]{1,80}?)》?")
_ARTICLE = re.compile(rf"第{NUMERAL}条(?:之[一二三四五六七八九])?")
# A part, chapter or section, 附则 (supplementary provisions) or 附件 (an annex); no full stop, so not a sentence.
_HEADING = re.compile(rf"(?:第{NUMERAL}分?[编章节]|附\s*[则件])[^。]*")


def read_statutes(path: str) -> dict[str, str]:
    """A statute is named by the title above it, or else by the file's name."""
    lines: list[str] = []
    for record in read_records([path], Rules()):
        if record.rejected:
            raise UserError(f"Cannot read {path} as a statute; give its text as Markdown, plain text or Word.")
        lines += record.text.splitlines()
    articles: dict[str, str] = {}
    statute, current = spelt(Path(path).stem), ""
    for line in map(str.strip, lines):
        head = _ARTICLE.match(line)
        numbers = read_provisions(head[0], True).articles if head else ()
        # A line that opens with an earlier article's number only refers to it.
        if head and numbers and (name := f"《{statute}》{numbers[0]}") not in articles:
            current = name
            articles[current] = line[head.end() :].strip()
        elif title := _TITLE.fullmatch(line):
            statute, current = spelt(title[1]), ""
        elif _HEADING.fullmatch(line):
            current = ""
        elif current:
            articles[current] += line
    if not any(articles.values()):
        raise UserError(f"{path} has no line that starts an article, such as 第一条; give a statute's whole text.")
    return {name: text for name, text in articles.items() if text}


def statutes_hash(path: str | None) -> str | None:
    return xxhash.xxh3_64_hexdigest(repr(read_statutes(path)).encode()) if path else None


def cited_articles(dataset: Dataset, statutes: str | None) -> dict[str, str]:
    """The text of each article that is in the file and that some training case cites."""
    if not statutes:
        raise UserError("The fact-law model reads the law's text; give it with --statutes FILE.")
    batches = dataset.batches("train", ["articles"])
    cited = {name for batch in batches for name in batch["articles"].flatten().unique().to_pylist()}
    if not cited:
        raise UserError(
            f"No training case of {dataset.folder} cites an article, which fact-law learns from; choose another model."
        )
    articles = {name: text for name, text in read_statutes(statutes).items() if name in cited}
    if not articles:
        raise UserError(
            f"{statutes} holds none of the articles that the dataset cites, such as {min(cited)}; "
            "give that statute, with its title on the first line."
        )
    return articles
