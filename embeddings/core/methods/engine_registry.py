"""The engines that can train a method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Engine:
    title: str
    # A method's package has this engine's `train` function in the module of this name.
    module: str
    # Whether it runs on a GPU when there is one. Such runs go to the portal's GPU queue.
    uses_gpu: bool = False


ENGINES = {
    "compiled": Engine("Compiled kernels", "compiled"),
    "torch": Engine("Torch", "batched", uses_gpu=True),
}
# This is the faster one, with or without a GPU.
DEFAULT_ENGINE = "compiled"
