"""What each kind of stored folder says of itself. A manifest is also the pointer to the folder's current files."""

from pathlib import PureWindowsPath
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from schemas.rules import Rules, TextSettings

MANIFEST = "manifest.json"


def _within_folder(name: str) -> str:
    """These files are deleted on a rebuild, and the folder may have come from a stranger."""
    if (".." in name or ":" in name or name.startswith(("/", "\\"))) and _leads_out(PureWindowsPath(name)):
        raise ValueError(f"{name} lies outside the folder")
    return name


def _leads_out(path: PureWindowsPath) -> bool:
    return bool(path.anchor) or ".." in path.parts


Name = Annotated[str, AfterValidator(_within_folder)]


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True)


class StoredFile(Entry):
    """Format 1 recorded only a file's name."""

    size: int | None = None
    checksum: str | None = None
    modified: int | None = None
    generation: Name = ""
    """The subfolder that its name is within, if any."""


class Manifest(Entry):
    KIND: ClassVar[str]
    REMEDY: ClassVar[str] = "copy the folder whole, or make it again"
    STAYING: ClassVar[tuple[str, ...]] = ()
    """Prefixes of the files that readers keep open. Those stay in their generation; the rest move to the top."""
    EDITABLE: ClassVar[tuple[str, ...]] = ()
    """Files that people write in, and that a rebuild therefore sets aside if they have changed."""

    files: dict[Name, StoredFile] = Field(default_factory=dict)
    discarded: list[Name] = Field(default_factory=list)
    """Files of an earlier generation that could not yet be deleted."""


class Counts(Entry):
    read: int
    kept: int
    train: int
    validation: int
    test: int
    rejected: int
    causes: int


class DatasetSettings(Entry):
    """The build's other options are kept too, for the card."""

    model_config = ConfigDict(extra="allow")

    case_type: Literal["civil", "criminal"]
    min_frequency: int
    as_published: bool


class Check(Entry):
    rule: str
    success: bool
    unexpected: int


class DatasetManifest(Manifest):
    KIND = "dataset"
    REMEDY = "copy the folder whole, or build it again"
    EDITABLE = ("README.md",)

    fictional: bool
    inputs: list[dict[str, Any]]
    settings: DatasetSettings
    text: TextSettings
    columns: list[str]
    shards: int
    shards_reused: int
    counts: Counts
    content_hashes: dict[str, str]
    rejected_by_reason: dict[str, int]
    unknown_causes: dict[str, int]
    cause_paths: dict[str, int]
    cause_sources: dict[str, int]
    templates: dict[str, int]
    lengths: dict[str, Any]
    leakage: dict[str, int]
    personal_data: dict[str, int] | None = None
    """What was replaced and withheld. Format 1 has none, and is not held to the gate's rules on people."""
    validation: list[Check] = Field(default_factory=list)


class ModelManifest(Manifest):
    KIND = "model"
    REMEDY = "copy the folder whole, or train it again"

    name: str
    case_type: str
    fictional: bool
    seed: int
    most_epochs: int | None
    dataset_hashes: dict[str, str]
    text: TextSettings
    train_counts: list[int]
    statutes_hash: str | None = None
    history: list[dict[str, int | float]]


class VolumeEntry(Entry):
    name: Name
    """The prefix of its files."""
    version: int
    cases: int
    added: bool = False
    """By hand, and not from the base's sources."""
    rules: Rules | None = None
    """Those given when its cases were added."""


class CasebaseManifest(Manifest):
    KIND = "casebase"
    REMEDY = "copy the folder whole, or build it again in place, which keeps hand work"
    STAYING = ("volumes/", "segments/", "model/")

    fictional: bool
    text: TextSettings
    has_causes: bool
    shards_reused: int
    left_out: dict[str, int]
    cases: int = 0
    volumes: list[VolumeEntry] = Field(default_factory=list)


class EvaluationManifest(Manifest):
    KIND = "evaluation"


class ExperimentsManifest(Manifest):
    KIND = "experiments"

    seeds: int
    dataset_hashes: dict[str, str]
