"""Linear layers that multiply in int8 while they train, for a processor without bfloat16.

The weights, their gradients and everything between the layers stay in float.
"""

from typing import Any

import torch
from torch import Tensor, nn

_GOLDEN = 0.618034


def _rounded(values: Tensor, dim: int, dither: Tensor | float = 0.5) -> tuple[Tensor, Tensor]:
    """Bytes, and the scale that each row (`dim` 1) or column (`dim` 0) of them has."""
    scale = values.abs().amax(dim, keepdim=True).clamp(min=1e-30) / 126
    return (values * scale.reciprocal() + dither).floor().to(torch.int8), scale


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tokens: Tensor, weight: Tensor) -> Tensor:
        (x, x_scale), (w, w_scale) = _rounded(tokens, 1), _rounded(weight, 1)
        context.save_for_backward(x, x_scale, w, w_scale)
        return torch._int_mm(x, w.T) * x_scale * w_scale.T

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, Tensor]:
        x, x_scale, w, w_scale = context.saved_tensors
        by_token, token_scale = _rounded(slope * w_scale.T, 1)
        # Most tokens' gradients are under one step of the largest. Dither keeps their sum.
        dither = (torch.arange(len(x))[:, None] * _GOLDEN).frac()
        by_unit, unit_scale = _rounded(slope * x_scale, 0, dither)
        return torch._int_mm(by_token, w) * token_scale, torch._int_mm(by_unit.T, x) * unit_scale.T


class _IntegerLinear(nn.Linear):
    def forward(self, tokens: Tensor) -> Tensor:
        product = _Product.apply(tokens.flatten(0, -2), self.weight)
        product = product.unflatten(0, tokens.shape[:-1])
        return product if self.bias is None else product + self.bias


def multiply_in_int8(module: nn.Module) -> None:
    for layer in module.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = _IntegerLinear
