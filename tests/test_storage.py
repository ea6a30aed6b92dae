"""Stored folders: damage, the user's own files, kills, Windows, and what a cache key covers."""

import json
import os
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest

from extractors.corpus import stages
from models.ipf.editing import scheme_edits, upkeep
from models.ipf.store.casebase import CaseBase
from schemas import options
from schemas.errors import UserError
from schemas.rules import Rules
from schemas.storage import migrations
from schemas.storage.dataset import Dataset
from schemas.storage.folders import Stored
from schemas.storage.manifests import EvaluationManifest
from schemas.storage.publishing import publishing
from tests import fiction
from tests.conftest import manifest_of, write_lines
from tests.judgments import LOAN
from tests.windows import refuse_like_windows

CASE = "civil-0-0000"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the guard reads /proc")


def publish(folder, **files):
    with publishing(folder, EvaluationManifest) as generation:
        for name, text in files.items():
            generation.path(name).write_text(text)
        generation.publish(EvaluationManifest())


def contents(folder):
    stored = Stored(folder, EvaluationManifest)
    return {name: stored.path(name).read_text() for name in stored.names("") if stored.is_intact(name)}


def plain_files(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file() and path.suffix != ".json"}


@pytest.mark.skipif(sys.platform == "win32", reason="no modes")
@pytest.mark.parametrize(("mask", "mode"), [(0o022, 0o644), (0o077, 0o600)])
def test_a_file_is_as_open_to_others_as_the_user_has_chosen_whatever_library_wrote_it(tmp_path, mask, mode):
    before = os.umask(mask)
    try:
        with publishing(tmp_path / "out", EvaluationManifest) as generation:
            generation.path("a").touch(0o600)
            generation.publish(EvaluationManifest())
    finally:
        os.umask(before)
    assert (tmp_path / "out/a").stat().st_mode & 0o777 == mode


def test_a_file_that_may_not_be_read_is_not_called_damaged(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    publish(tmp_path / "out", a="whole")
    stored = Stored(tmp_path / "out", EvaluationManifest)
    with pytest.raises(PermissionError), stored.reading("a"):
        monkeypatch.setattr(Path, "open", refuse)
        raise ValueError("a library's own words")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("has_links", [True, False])
def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(tmp_path, monkeypatch, has_links):
    old, new, seen = {"a": "old", "b": "old"}, {"a": "new", "c": "new"}, []

    def dying(call, steps):
        def step(*arguments, **settings):
            steps[0] -= 1
            if steps[0] < 0:  # and at every later step, so that nothing is cleaned up
                raise Killed
            if call is link and not has_links:
                raise OSError
            return call(*arguments, **settings)

        return step

    link = os.link
    monkeypatch.setattr(os, "fsync", lambda _: None)  # a kill loses nothing that was written, and waiting is slow
    for allowed in range(40):
        folder, steps = tmp_path / str(allowed), [allowed]
        publish(folder, **old)
        with monkeypatch.context() as patch:
            for name in ("replace", "rename", "unlink", "link", "rmdir", "mkdir"):
                patch.setattr(os, name, dying(getattr(os, name), steps))
            try:
                publish(folder, **new)
            except Killed:
                seen.append(contents(folder))
        publish(folder, d="last")
        assert sorted(path.name for path in folder.iterdir()) == ["d", "manifest.json"]
        if steps[0] >= 0:  # it ran to its end
            break
    assert steps[0] >= 0
    assert old in seen
    assert new in seen
    assert all(state in (old, new) for state in seen)


@on_linux
def test_an_open_file_holds_back_every_plain_name_and_nothing_else(tmp_path, monkeypatch, capsys):
    folder, refused = tmp_path / "out", refuse_like_windows(monkeypatch, tmp_path)
    publish(folder, a="old", b="old")
    with (folder / "b").open():
        publish(folder, a="new", b="new")
        assert refused
        assert contents(folder) == {"a": "new", "b": "new"}
        assert plain_files(folder) == {"a": "old", "b": "old"}
        assert "are in use" in capsys.readouterr().err
    publish(folder, a="last")
    assert plain_files(folder) == contents(folder) == {"a": "last"}
    assert len(list(folder.iterdir())) == 2


@on_linux
def test_every_edit_works_on_windows_while_a_reader_has_the_base_open(causeway, tmp_path, monkeypatch):
    base, source = tmp_path / "base", write_lines(tmp_path / "a.jsonl", fiction.civil(20))
    causeway("casebase", source, "--out", base)
    refused, reader = refuse_like_windows(monkeypatch, tmp_path), CaseBase(base)
    assert len(reader.holding(["本院认为"])) == len(reader.table) == len(reader.volumes[0].postings.lengths) == 20
    assert reader.evidence(0)
    upkeep.add_cases(base, [str(write_lines(tmp_path / "b.jsonl", fiction.civil(2, seed=3)))], Rules(), print)
    upkeep.remove_cases(base, ["civil-0-0001"])
    upkeep.correct(base, CASE, ["正当防卫"], [])
    causeway("scheme", "add", base, "催过", "--kind", "feature", "--match", "催要")
    scheme_edits.retire(base, "催过")
    scheme_edits.purge(base, "返还借款")
    causeway("casebase", source, "--out", base)
    assert refused
    assert reader.values("id", [1]) == ["civil-0-0001"]
    assert "正当防卫" in causeway("cases", "show", base, CASE).out
    reader.close()
    upkeep.remove_cases(base, ["civil-0-0002"])
    stored = CaseBase(base).stored
    assert stored.manifest.cases == 20
    on_disk = {path for path in base.rglob("*") if path.is_file()}
    assert on_disk == {base / "manifest.json", *map(stored.path, stored.names(""))}


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def zero_half(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


@pytest.mark.parametrize("damage", [halve, zero_half, os.unlink])
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("model", "weights.safetensors"),
        ("model", "vocabulary.json"),
        *(("casebase", name) for name in ("cases.arrow", "elements.arrow", "words.rows.npy", "texts.parquet", "*.idx")),
        *(("casebase", name) for name in ("weights.safetensors", "scheme.toml", "overlay.json")),
        ("dataset", "train-00000.parquet"),
    ],
)
def test_damage_is_one_sentence_that_names_the_file(sample, causeway, tmp_path, kind, name, damage):
    folder = shutil.copytree(sample / kind, tmp_path / kind)
    path = next(folder.rglob(name))
    damage(path)
    words = {
        "model": ["predict", folder, "--text", LOAN],
        "casebase": ["search", folder, "--text", LOAN, "--keyword", "借款"],
        "dataset": ["train", folder],
    }
    causeway(*words[kind], fails=f"{path} is ")


def test_a_rebuild_mends_a_damaged_base_and_keeps_its_hand_work(causeway, tmp_path):
    base, source = tmp_path / "base", write_lines(tmp_path / "a.jsonl", fiction.civil(8))
    causeway("casebase", source, "--out", base)
    upkeep.correct(base, CASE, ["正当防卫"], [])
    halve(next(base.rglob("cases.arrow")))  # and so the cached file that it is a link to
    causeway("casebase", source, "--out", base)
    assert "正当防卫" in causeway("cases", "show", base, CASE).out


def test_a_rebuild_keeps_the_users_files_and_reads_none_of_them(causeway, tmp_path):
    out = tmp_path / "[2021]民事"
    words = ["build", "civil", write_lines(tmp_path / "a.jsonl", fiction.civil(60)), "--out", out, "--only", "dataset"]
    causeway(*words)
    dataset, train = out / "dataset", manifest_of(out / "dataset")["counts"]["train"]
    (dataset / "uv.lock").write_text("mine")
    (dataset / "linked").symlink_to(write_lines(tmp_path / "elsewhere/notes.jsonl", [{}]).parent)
    shutil.copy(dataset / "data/train-00000.parquet", dataset / "data/train-copy.parquet")
    with (dataset / "README.md").open("a", encoding="utf-8") as card:
        card.write("How to cite us.")
    assert "previous-1-README.md" in causeway(*words, "--seed", 1).err
    assert "previous-" not in causeway(*words, "--seed", 2).err
    assert (dataset / "previous-1-README.md").read_text(encoding="utf-8").endswith("How to cite us.")
    assert all((dataset / name).exists() for name in ("uv.lock", "linked/notes.jsonl", "data/train-copy.parquet"))
    assert len(Dataset(dataset).read("train", ["id"])) == train
    causeway("train", dataset, "--model", "svm")
    assert sum(manifest_of(out / "model-svm")["train_counts"]) == train
    pattern = (dataset / "README.md").read_text(encoding="utf-8").split('path: "')[1].split('"')[0]
    assert sum(len(pl.read_parquet(path.read_bytes())) for path in dataset.glob(pattern)) == train


def test_a_dataset_that_is_rebuilt_under_its_reader_is_not_read_mixed(sample, tmp_path):
    dataset = Dataset(shutil.copytree(sample / "dataset", tmp_path / "dataset"))
    os.replace(shutil.copy(dataset.folder / "manifest.json", tmp_path), dataset.folder / "manifest.json")  # noqa: PTH105
    with pytest.raises(UserError, match="was rebuilt"):
        dataset.read("train", ["id"])


def test_a_manifest_cannot_point_out_of_its_folder(tmp_path):
    publish(tmp_path / "out", a="old")
    (tmp_path / "precious").write_text("mine")
    (tmp_path / "out/manifest.json").write_text(
        json.dumps(manifest_of(tmp_path / "out") | {"discarded": ["../precious"]})
    )
    with pytest.raises(UserError, match="damaged"):
        publish(tmp_path / "out", a="new")
    assert (tmp_path / "precious").exists()


def test_an_edit_leaves_older_volumes_at_their_version(casebase, monkeypatch):
    before = migrations.current_version("volume")
    steps = {kind: [*own, dict] for kind, own in migrations.STEPS.items()}
    steps["volume"][-1] = lambda case: case | {"title": "migrated"}
    monkeypatch.setattr(migrations, "STEPS", steps)
    upkeep.correct(casebase, CASE, ["正当防卫"], [])
    upkeep.remove_cases(casebase, ["civil-0-0001"])
    assert [entry["version"] for entry in manifest_of(casebase)["volumes"]] == [before]
    assert manifest_of(casebase)["format_version"] == migrations.current_version("casebase")
    assert CaseBase(casebase).whole(0)["title"] == "migrated"


@pytest.mark.parametrize(
    ("file", "stale"),
    [
        ("models/ipf/store/postings.py", {"VOLUMES"}),
        ("extractors/segmentation/decoder.py", {"DATASET_FILES", "VOLUMES", "TRAINING"}),
        ("extractors/data/markers.toml", {"SHARDS"}),
        ("schemas/data/civil.tsv", {"SHARDS"}),
        ("extractors/readers/tables.py", {"SHARDS"}),
        ("models/hlcp/kernels.py", {"TRAINING"}),
        ("schemas/options.py", set()),
        ("extractors/dataset/splits.py", set()),
        ("models/ipf/ranking.py", set()),
        ("extractors/data/schemes/civil.toml", set()),
    ],
)
def test_a_cache_key_covers_the_code_of_its_stage_and_no_other(file, stale):
    """Later stages' keys hold their shards' names, so they go stale with those."""
    covering = {
        name
        for name in ("SHARDS", "DATASET_FILES", "VOLUMES", "TRAINING")
        if stages.ROOT / file in getattr(stages, name).files()
    }
    assert (stages.ROOT / file).exists()
    assert covering >= stale if "SHARDS" in stale else covering == stale


def test_a_change_to_a_stages_code_changes_its_key(tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "ROOT", tmp_path)
    (tmp_path / "models").mkdir()
    (tmp_path / "models/entry.py").write_text("def run():\n    from models import inner\n")
    keys = set()
    for code in ("a = 1", "a = 2"):
        (tmp_path / "models/inner.py").write_text(code)
        stages._digest.cache_clear()
        keys.add(stages.Stage(("models.entry",)).key("input"))
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("shape", "paths"),
    [
        (options.TrainOptions, ["dataset", "out", "embeddings"]),
        (options.EvaluateOptions, ["model", "dataset", "out"]),
        (options.ExperimentOptions, ["dataset", "out"]),
        (options.CasebaseOptions, ["out", "model", "rules", "scheme", "user_dict"]),
        (options.PageOptions, ["folder"]),
    ],
)
def test_a_tilde_in_a_path_is_the_home_folder(shape, paths):
    given = shape.given(**dict.fromkeys(paths, "~/x"))
    assert {Path(getattr(given, name)) for name in paths} == {Path.home() / "x"}


def test_a_settings_file_may_be_in_the_home_folder_and_text_keeps_its_tilde(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "mine.toml").write_text('court = "~/x"')
    assert options.BuildOptions.given(case_type="civil", settings="~/mine.toml").court == ["~/x"]
    assert options.SearchOptions.given(text="~/x").text == "~/x"
