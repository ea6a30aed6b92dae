"""Choosing a processor. A GPU's faults are played by stand-ins; two tests need a real one."""

import numpy as np
import pytest
import torch

from models.neural import devices
from models.neural.devices import CPU, on_device
from models.neural.lessons import Split
from models.neural.network import Batch
from models.neural.training import Run, fit
from schemas.errors import UserError
from schemas.options import BuildOptions, EvaluateOptions, ExperimentOptions, TrainOptions
from tests import fiction
from tests.conftest import manifest_of, write_lines
from tests.test_hlcp import DEFAULT, PATHS, cases, gradients, network

TOO_OLD = RuntimeError(
    "CUDA error: no kernel image is available for execution on the device\nCUDA kernel errors might…"
)
FULL = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 MiB. GPU 0 has a total capacity of…")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def machine(monkeypatch):
    def with_gpus(count, fault=None):
        def try_out(_):
            if fault:
                raise fault

        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: count is not None)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(count))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count or 0)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "a card")
        monkeypatch.setattr(devices, "_try_out", try_out)

    return with_gpus


@pytest.mark.parametrize(
    ("name", "gpus", "fault", "used", "sentence"),
    [
        ("auto", None, None, "cpu", None),
        ("auto", 0, None, "cpu", None),
        ("cpu", 1, None, "cpu", None),
        ("auto", 1, None, "cuda", "Running the network on a card."),
        ("cuda:1", 2, None, "cuda:1", "Running the network on a card."),
        ("cuda", None, None, "cpu", "This PyTorch was built without CUDA, so this runs on the CPU."),
        ("cuda", 0, None, "cpu", "PyTorch finds no GPU for --device cuda, so this runs on the CPU."),
        ("cuda:1", 1, None, "cpu", "PyTorch finds no GPU for --device cuda:1, so this runs on the CPU."),
        ("auto", 1, TOO_OLD, "cpu", "The GPU cannot be used (CUDA error: no kernel image is available for execution on the device), so this runs on the CPU."),
        ("cuda", 1, FULL, "cpu", "The GPU cannot be used (CUDA out of memory), so this runs on the CPU."),
    ],
)  # fmt: skip
def test_a_gpu_that_cannot_run_gives_way_with_one_sentence(machine, name, gpus, fault, used, sentence):
    machine(gpus, fault)
    said = []
    assert on_device(name, said.append, str) == used
    assert said == ([sentence] if sentence else [])


def test_work_that_fills_the_gpu_goes_on_with_the_cpu(machine):
    def work(device):
        if device != CPU:
            raise FULL
        return "done"

    machine(1)
    said = []
    assert on_device("cuda", said.append, work) == "done"
    assert said[1:] == ["The GPU ran out of memory, so this goes on with the CPU."]


@pytest.mark.parametrize("shape", [BuildOptions, TrainOptions, EvaluateOptions, ExperimentOptions])
def test_an_unknown_device_is_refused(shape):
    assert shape.given(device="cuda:1").device == "cuda:1"
    with pytest.raises(UserError, match="device: give auto, cpu, cuda"):
        shape.given(device="gpu")


@needs_gpu
def test_a_gpu_agrees_with_the_cpu():
    def results(device):
        net = network(key_size=4, shortcuts=True)[0].to(device)
        loss = net.loss(Batch.of(cases(), device), torch.arange(len(PATHS), device=device))
        return loss, gradients(net, loss), torch.tensor(net.score_all(cases()))

    torch.testing.assert_close(results("cuda"), results("cpu"), atol=1e-3, rtol=1e-2, check_device=False)


@needs_gpu
@pytest.mark.parametrize("order", [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_resumes_on_the_other_processor(order, tmp_path):
    split, said = Split(cases(), np.arange(len(PATHS))), []
    lessons = np.arange(len(PATHS)).repeat(40)
    for epochs, device in enumerate(order, 1):
        net = network(**DEFAULT.model_dump())[0].to(device)
        history = fit(net, split, lessons, split, Run(tmp_path, epochs=epochs, say=said.append))
    assert "Resuming after epoch 1." in said
    assert history[1]["validation_loss"] < history[0]["validation_loss"]


def test_a_build_trains_apart_on_the_device_of_its_settings(causeway, tmp_path, monkeypatch):
    monkeypatch.setattr("flows.train.SMALL_INPUT", 0)
    (tmp_path / "settings.toml").write_text('device = "cuda:99"\nepochs = 1\n', encoding="utf-8")
    source = write_lines(tmp_path / "cases.jsonl", fiction.civil(60))
    said = causeway("build", "civil", source, "--out", tmp_path / "out", "--settings", tmp_path / "settings.toml").err
    assert said.count("so this runs on the CPU.") == 1
    assert len(manifest_of(tmp_path / "out/model")["history"]) == 1
    assert "device" not in manifest_of(tmp_path / "out/dataset")["settings"]
    assert not (tmp_path / "out/.model.training").exists()
    evaluated = causeway("evaluate", tmp_path / "out/model", tmp_path / "out/dataset", "--device", "cuda:99")
    assert evaluated.err.count("so this runs on the CPU.") == 1
