"""The arguments of the commands. Flags, flow parameters and settings files are all made from these."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from schemas.errors import UserError, validated
from schemas.paths import expanded
from schemas.textfiles import read_toml

MODELS = ("hlcp", "svm", "char-svm", "top-down-svm", "cssa", "cnn", "lstm", "fact-law", "attribute")
ABLATIONS = ("names", "attention", "mask")

_PATHS = ("FILE", "DIR", "DATASET", "MODEL", "CASEBASE")  # by metavar
_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Strings = Annotated[list[str], _ONE_OR_MORE]
Day = Annotated[str, BeforeValidator(lambda value: value if value is None else str(value))]
DocumentType = Literal["judgment", "ruling", "mediation"]
Instance = Literal["first", "appeal", "retrial"]


def option(default: Any, description: str, metavar: str = "", flag: str = "", **limits: Any) -> Any:
    """A flag of "1", "?" or "*" makes the option positional: required, optional or repeated."""
    return Field(default, description=description, json_schema_extra={"metavar": metavar, "flag": flag}, **limits)


def plain(value: Any) -> Any:
    """A value from Python as a flag would give it: a path as a string, and any collection as a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [plain(member) for member in value]
    return value


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    @classmethod
    def given(cls, **values: Any) -> Self:
        """From flags or flow parameters, where None means "not given"."""
        return validated(
            cls, {name: plain(value) for name, value in values.items() if value is not None}, "the arguments"
        )

    @field_validator("*")
    @classmethod
    def _home_expanded(cls, value: Any, field: ValidationInfo) -> Any:
        """No shell has done it for a form, a Python call or a Windows prompt."""
        extra: Any = cls.model_fields[str(field.field_name)].json_schema_extra or {}
        is_path = isinstance(value, str) and value.startswith("~") and extra.get("metavar") in _PATHS
        return str(expanded(value)) if is_path else value


class ReadingOptions(Options):
    rules: str | None = option(None, "TOML file of extra column layouts, section markers and causes", "FILE")
    column: Strings = option([], "which column holds a field, such as text=正文", "FIELD=COLUMN")


class Selection(Options):
    from_date: Day | None = option(None, "earliest date of judgment: 2019, 2019-07 or 2019-07-01", "DATE", "--from")
    to_date: Day | None = option(None, "latest date of judgment, inclusive", "DATE", "--to")
    cause: Strings = option([], "keep this cause and its subtree", "NAME")
    court: Strings = option([], "keep courts whose name holds this text", "TEXT")
    instance: Annotated[list[Instance], _ONE_OR_MORE] = option([], "keep this instance")


class Cored(Options):
    workers: int | None = option(None, "processes to work in (default: enough for all cores)", "N", ge=1)


class Placed(Options):
    device: str = option("auto", "cpu, cuda or cuda:1 for the network (default auto: a GPU if there is one)", "NAME")

    @field_validator("device")
    @classmethod
    def _is_a_device(cls, name: str) -> str:
        if not re.fullmatch("auto|cpu|cuda(:[1-9]?[0-9])?", name):
            raise ValueError("give auto, cpu, cuda, or cuda:1 for the second GPU")
        return name


class Sampling(Cored, Selection, ReadingOptions):
    share: float = option(1.0, "extract only this seeded share of the documents, such as 0.01", "FRACTION", gt=0, le=1)
    sample: int | None = option(None, "keep a seeded sample of this many cases", "N", ge=1)
    max_per_cause: int | None = option(None, "keep at most this many cases of a cause", "N", ge=1)
    seed: int = option(0, "seed of sampling, splitting and training (default 0)", "N", ge=0, lt=1 << 31)


class CorpusOptions(Sampling):
    user_dict: str | None = option(None, "words to keep whole when segmenting, one a line", "FILE")
    scheme: str | None = option(None, "TOML file of issues, factors and features for the case base", "FILE")
    dask: str | None = option(None, "run shards on this Dask scheduler, which must share the file system", "ADDRESS")


RECIPES: dict[str, tuple[str, int]] = {
    "cail": ("criminal", 30), "pku": ("criminal", 30), "fsc": ("criminal", 10), "civil": ("civil", 10),
}  # fmt: skip


class BuildOptions(CorpusOptions, Placed):
    case_type: Literal["civil", "criminal"] = option("civil", "which cases to keep", flag="1")
    sources: Strings = option([], "files, folders or zips (default: the bundled fictional sample)", "SOURCE", "*")
    out: str | None = option(None, "folder to build in (default data/civil or data/criminal)", "DIR")
    only: Literal["dataset"] | None = option(None, "stop after the dataset")
    settings: str | None = option(None, "TOML file of these options; any that you set win over it", "FILE")
    recipe: Literal["cail", "pku", "fsc", "civil"] | None = option(None, "the filters of one of the paper's datasets")
    min_frequency: int = option(0, "fewest cases that a cause needs (default: civil 10, criminal 30)", "N", ge=1)
    multi_defendant: bool = option(False, "keep cases with several defendants (default: civil yes, criminal no)")
    multi_cause: bool = option(False, "keep cases with several causes, and learn them all (default no)")
    documents: Annotated[list[DocumentType], _ONE_OR_MORE] = option(
        ["judgment"], "keep this type of document (default judgment)"
    )
    split: Literal["stratified", "date", "source"] = option("stratified", "how to split 8:1:1 (default stratified)")
    as_published: bool = option(False, "skip masking and deduplication, to compare with published figures")
    keep_names: bool = option(False, "keep people's names as published, in place of pseudonyms")
    license: str | None = option(None, "the dataset's licence, for its card, such as cc-by-4.0", "NAME")
    epochs: int | None = option(None, "most passes over the training split", "N", ge=1)

    @classmethod
    def given(cls, **values: Any) -> Self:
        flags = {name: value for name, value in values.items() if value is not None and value != []}
        path = flags.get("settings")
        written = {key.replace("-", "_"): value for key, value in (read_toml(expanded(path)) if path else {}).items()}
        written = {{"from": "from_date", "to": "to_date"}.get(key, key): value for key, value in written.items()}
        validated(cls, {**written, "case_type": flags.get("case_type", written.get("case_type", "civil"))}, str(path))
        return super().given(**written | flags)

    @model_validator(mode="after")
    def _paper_filters(self) -> Self:
        case_type, frequency = RECIPES[self.recipe or ("civil" if self.case_type == "civil" else "cail")]
        if case_type != self.case_type:
            raise UserError(f"The {self.recipe} recipe is for {case_type} cases; run `causeway build {case_type}`.")
        self.min_frequency = self.min_frequency or frequency
        if "multi_defendant" not in self.model_fields_set:
            self.multi_defendant = case_type == "civil"
        return self


class CasebaseOptions(CorpusOptions):
    sources: Strings = option([], "files, folders or zips of judgments or hand-coded cases", "SOURCE", "*")
    out: str | None = option(None, "the case base to make (required)", "CASEBASE")
    model: str | None = option(None, "model that gives a new case its cause (default: its nearest cases do)", "MODEL")


class TrainOptions(Placed):
    dataset: str | None = option(None, "dataset folder (default data/civil/dataset)", "DATASET", "?")
    out: str | None = option(None, "model folder (default: beside the dataset)", "MODEL")
    model: Literal[MODELS] = option("hlcp", "what to train (default hlcp)")  # type: ignore[valid-type]
    preset: Literal["paper"] | None = option(None, "HLCP exactly as published, on `fact` alone")
    without: Literal[ABLATIONS] | None = option(None, "leave a part out of the paper's HLCP")  # type: ignore[valid-type]
    fact_only: bool = option(False, "have a baseline read `fact` alone, as in the paper")
    statutes: str | None = option(None, "the law's text, for --model fact-law: Markdown, plain text or Word", "FILE")
    embeddings: str | None = option(None, "word2vec file to start from (default: trained on the train split)", "FILE")
    epochs: int | None = option(None, "most passes over the training split (default: stop early)", "N", ge=1)
    seed: int = option(0, "random seed (default 0)", "N", ge=0, lt=1 << 31)


class EvaluateOptions(Placed):
    model: str = option("data/civil/model", "model folder", "MODEL", "?")
    dataset: str = option("data/civil/dataset", "dataset folder", "DATASET", "?")
    out: str | None = option(None, "folder for evaluation.json and report.html (default: beside the model)", "DIR")
    predictions: str | None = option(None, "score this table or JSON of `id` and `cause`, in place of a model", "FILE")
    against: str | None = option(None, "another model or file of predictions, for a paired test", "FILE")

    @model_validator(mode="after")
    def _one_thing_scored(self) -> Self:
        """After --predictions, the only folder on the command line is the dataset."""
        if self.predictions and "model" in self.model_fields_set:
            if "dataset" in self.model_fields_set:
                raise UserError("Give a model or --predictions, not both; to compare them, give one as --against.")
            self.dataset = self.model
        return self


class ExperimentOptions(Placed):
    dataset: str = option("data/civil/dataset", "dataset folder", "DATASET", "?")
    out: str | None = option(None, "folder for the tables (default: beside the dataset)", "DIR")
    statutes: str | None = option(None, "the law's text, which adds the fact-law model", "FILE")
    seeds: int = option(1, "train each model with this many seeds (default 1)", "N", ge=1)
    epochs: int | None = option(None, "most passes over the training split (default: stop early)", "N", ge=1)


class ExtractOptions(Cored, ReadingOptions):
    keep_names: bool = option(False, "keep people's names in fact and claim, in place of pseudonyms")
    sources: Strings = option([], "files, folders or zips", "SOURCE", "*")
    scheme: str | None = option(
        None, "TOML file of issues, factors and features (default: the built-in scheme)", "FILE"
    )


class TableOptions(Sampling):
    sources: Strings = option([], "files, folders or zips", "SOURCE", "*")
    out: str | None = option(None, "the table to write, ending in .parquet, .csv or .xlsx (required)", "FILE")
    per: Literal["case", "defendant"] = option("case", "what a row is (default case)")
    documents: Annotated[list[DocumentType], _ONE_OR_MORE] = option([], "keep this type of document (default all)")
    elements: bool = option(False, "add a true/false column for each element of the scheme")
    scheme: str | None = option(None, "TOML file of the elements (default: the built-in scheme)", "FILE")
    keep_names: bool = option(False, "keep people's names as published, in place of pseudonyms")


class SegmentOptions(Options):
    file: str | None = option(None, "text file (default: standard input)", "FILE", "?")
    user_dict: str | None = option(None, "words to keep whole, one a line", "FILE")


class PredictOptions(Cored, ReadingOptions):
    model: str = option("", "model folder", "MODEL", "1")
    sources: Strings = option([], "files, folders or zips of judgments or facts", "SOURCE", "*")
    text: str | None = option(None, "one judgment, or bare facts", "TEXT")
    as_json: bool = option(False, "print JSON lines", flag="--json")
    attention: bool = option(False, "add the words attended to at each level")
    reasons: bool = option(False, "add the words that decided each answer, which is slower; --text always has them")


FILTERS = (*Selection.model_fields, "outcome", "case_number", "require", "article", "province", "level")


class SearchOptions(Cored, Selection):
    casebase: str = option("", "case base folder", "CASEBASE", "1")
    text: str | None = option(None, "the facts of a new case, or a whole judgment", "TEXT")
    queries: str | None = option(None, "JSON lines of id and text", "FILE")
    case: str | None = option(None, "find precedents for this case of the base", "ID")
    issue: Strings = option([], "add an issue, or Issue/Sub-issue, to the query", "NAME")
    factor: Strings = option([], "add a factor", "NAME")
    feature: Strings = option([], "add a contextual feature", "NAME")
    strike: Strings = option([], "take a detected element out of the query", "NAME")
    keyword: Strings = option([], "a word or phrase that a case must hold", "TEXT")
    flag_keywords: bool = option(False, "only mark which results hold the keywords")
    case_number: str | None = option(None, "keep cases whose number holds this text", "TEXT")
    outcome: Strings = option([], "keep this outcome, such as upheld, dismissed or 驳回", "NAME")
    require: Strings = option([], "keep only cases that have this element", "NAME")
    article: Strings = option([], "keep cases that apply this article, such as 民法典667", "TEXT")
    province: Strings = option([], "keep this province, such as 广东", "NAME")
    level: Strings = option([], "keep this level of court: basic, intermediate, high, supreme, or 中级", "NAME")
    only: Strings = option([], "show only this case, at its place in the order", "ID")
    side: Literal["claimant", "respondent"] | None = option(None, "your client's side, to divide for and against")
    outlook: bool = option(False, "print how such cases end as a JSON line, after the results if --json")
    rank: Literal["blend", "ipf", "bm25", "nearest"] = option("blend", "how to order the results (default blend)")
    top: int = option(10, "how many results (default 10)", "N", ge=1)
    as_json: bool = option(False, "print JSON lines", flag="--json")
    trec: bool = option(False, "print a TREC run")
    report: str | None = option(None, "also write the 类案检索报告, a Word file that ends in .docx", "FILE")
    author: str | None = option(None, "who searched (检索主体), for the report", "NAME")
    matter: str | None = option(None, "the case in hand (待决案件), for the report", "TEXT")

    def check(self) -> None:
        """Refuse what does not make one search."""
        origins = sum(origin is not None for origin in (self.text, self.queries, self.case))
        if origins > 1 or (self.as_json and self.trec):
            raise UserError("Give only one of --text, --queries and --case, and one of --json and --trec.")
        if not (
            origins or any(getattr(self, name) for name in ("issue", "factor", "feature", "keyword", "only", *FILTERS))
        ):
            raise UserError(
                "Give something to search by: --text, --queries, --case, --issue, --factor, --feature or --keyword."
            )
        if self.outlook and self.trec:
            raise UserError("A TREC run has no outlook; give one of --outlook and --trec.")
        if self.text is not None and not self.text.strip():
            raise UserError("The text is empty; give the facts of a case.")
        if self.report is not None and self.trec:
            raise UserError("Give only one of --report and --trec.")


class CasebaseCommand(Options):
    casebase: str = option("", "case base folder", "CASEBASE", "1")


class CaseOptions(CasebaseCommand):
    id: str = option("", "the case's id", "ID", "1")


class ShowOptions(CaseOptions):
    as_json: bool = option(False, "print JSON", flag="--json")


class CodeOptions(CaseOptions):
    add: Strings = option([], "an element that the case has", "NAME")
    strike: Strings = option([], "an element that it does not have", "NAME")
    reset: bool = option(False, "first forget the earlier corrections of this case")


class AddCasesOptions(ReadingOptions, CasebaseCommand):
    sources: Strings = option([], "files, folders or zips", "SOURCE", "*")


class RemoveCasesOptions(CasebaseCommand):
    ids: Strings = option([], "the ids of the cases", "ID", "*")


class RetrievalOptions(CasebaseCommand):
    citations: str | None = option(None, "JSON lines of id and cites, the ids of the cases that it cites", "FILE")
    queries: str | None = option(
        None, "JSON lines of id and text (default: the query ids are cases of the base)", "FILE"
    )
    qrels: str | None = option(None, "TREC relevance judgments", "FILE")
    relevant: int | None = option(None, "least grade that counts as relevant (default: the highest)", "N")
    as_json: bool = option(False, "print JSON", flag="--json")


class ListElementsOptions(CasebaseCommand):
    as_json: bool = option(False, "print JSON lines", flag="--json")


class ElementOptions(CasebaseCommand):
    name: str = option("", "the element; a sub-issue is Issue/Sub-issue", "NAME", "1")


class RetireOptions(ElementOptions):
    undo: bool = option(False, "let a retired element score again")


class AddElementOptions(ElementOptions):
    kind: Literal["issue", "factor", "feature"] = option("issue", "what it is (default issue)")
    side: Literal["claimant", "respondent"] | None = option(None, "whom a factor favours")
    category: str | None = option(None, "a feature's category", "NAME")
    match: Strings = option([], "a phrase that shows it; with none it is for hand coding", "PHRASE")
    unless: Strings = option([], "a phrase that cancels a match in the same sentence", "PHRASE")
    gloss: str | None = option(None, "what it means", "TEXT")


class PageOptions(Options):
    folder: str = option("data/civil", "a build, or a case base (default data/civil)", "DIR", "?")
    port: int = option(8420, "port on 127.0.0.1 (default 8420)", "N", ge=0, le=65535)


class ServerOptions(Options):
    port: int = option(4200, "port on 127.0.0.1 (default 4200)", "N", ge=1, le=65535)
