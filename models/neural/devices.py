"""Which processor a network runs on."""

import warnings
from collections.abc import Callable
from typing import TypeVar

import torch

Result = TypeVar("Result")

CPU = torch.device("cpu")


def _try_out(device: torch.device) -> None:
    """A card that is too old for this PyTorch reports itself available, and fails only at its first kernel.

    The product and the LSTM also make cuBLAS and cuDNN take their memory, whose lack they report in ways of their own.
    """
    ones = torch.ones(2, 8, 8, device=device)
    torch.nn.LSTM(8, 8, device=device)(ones @ ones)[0].sum().item()


def _why_unusable(device: torch.device) -> str | None:
    if not torch.backends.cuda.is_built():
        return "This PyTorch was built without CUDA"
    if (device.index or 0) >= torch.cuda.device_count():
        return f"PyTorch finds no GPU for --device {device}"
    try:
        _try_out(device)
    except RuntimeError as error:
        complaint = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        return f"The GPU cannot be used ({complaint})"
    return None


def usable_device(name: str, say: Callable[[str], None]) -> torch.device:
    """What --device names, or else the CPU. `auto` is silent only about there being no GPU."""
    with warnings.catch_warnings(action="ignore"):  # PyTorch has paragraphs on old cards and drivers
        if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
            return CPU
        device = torch.device("cuda" if name == "auto" else name)
        reason = _why_unusable(device)
    if reason:
        say(f"{reason}, so this runs on the CPU.")
        return CPU
    say(f"Running the network on {torch.cuda.get_device_name(device)}.")
    return device


def on_device(name: str, say: Callable[[str], None], work: Callable[[torch.device], Result]) -> Result:
    """Do the work on the named device, and again on the CPU if a GPU's memory runs out."""
    device = usable_device(name, say)
    if device != CPU:
        try:
            return work(device)
        except torch.OutOfMemoryError:
            say("The GPU ran out of memory, so this goes on with the CPU.")
    return work(CPU)
