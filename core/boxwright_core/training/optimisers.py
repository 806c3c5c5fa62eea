"""What changes the weights, given their gradients."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from boxwright_core.training.plan import Recipe


def optimisers_for(network: torch.nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers, which learns more from each scene; AdamW for the rest."""
    hidden, others = list[torch.Tensor](), list[torch.Tensor]()
    for name, parameter in network.named_parameters():
        is_hidden = parameter.ndim == 2 and min(parameter.shape) >= 16 and "output" not in name
        (hidden if is_hidden else others).append(parameter)
    rate = recipe.learning_rate
    return [
        torch.optim.Muon(hidden, rate, recipe.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0.0, fused=True),
    ]


class ProductsInFloat32(TorchFunctionMode):
    """Muon multiplies in bfloat16, which takes most of a step on a processor that emulates it."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (torch.addmm, torch.Tensor.matmul):
            return func(*(matrix.float() for matrix in args), **kwargs or {}).to(args[0].dtype)
        return func(*args, **kwargs or {})
