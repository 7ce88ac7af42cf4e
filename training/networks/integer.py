"""Linear layers that multiply in int8 while they train, for an x86 processor without bfloat16.

The weights, their gradients and everything between the layers stay in float.
"""

from typing import Any

import torch
from torch import Tensor, nn

_GOLDEN = 0.618034
_ZERO = 128
_LEFT = 126
# Without VNNI, two products are summed in 16 bits, so the right factor gives up one bit.
_RIGHT = 126 if torch.cpu._is_vnni_supported() else 63


@torch.library.custom_op("dermdesk::byte_product", mutates_args=())
def _byte_product(left: Tensor, right: Tensor) -> Tensor:
    """`(left - _ZERO) @ right.T`, from unsigned and signed bytes."""
    ops, scales, zeros = torch.ops.onednn, torch.ones(len(right)), torch.zeros(len(right)).long()
    packed = ops.qlinear_prepack(right, None)
    return ops.qlinear_pointwise(
        left, 1.0, _ZERO, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


@_byte_product.register_fake
def _(left: Tensor, right: Tensor) -> Tensor:
    # `len` would fix the batch size, and each new size would be compiled anew.
    return left.new_empty(left.shape[0], right.shape[0], dtype=torch.float32)


def _product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right.T`, from whole numbers."""
    return _byte_product((left + _ZERO).byte().contiguous(), right.char().contiguous())


def _rounded(
    values: Tensor, dim: int, most: int, dither: Tensor | float = 0.5
) -> tuple[Tensor, Tensor]:
    """Whole numbers up to `most`, and the scale of each row (`dim` 1) or column (`dim` 0)."""
    scale = values.abs().amax(dim, keepdim=True).clamp(min=1e-30) / most
    return (values * scale.reciprocal() + dither).floor(), scale


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tokens: Tensor, weight: Tensor) -> Tensor:
        (x, x_scale), (w, w_scale) = _rounded(tokens, 1, _LEFT), _rounded(weight, 1, _RIGHT)
        context.save_for_backward(x, x_scale, w, w_scale)
        return _product(x, w) * x_scale * w_scale.T

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, Tensor]:
        x, x_scale, w, w_scale = context.saved_tensors
        by_token, token_scale = _rounded(slope * w_scale.T, 1, _LEFT)
        # Most tokens' gradients are under one step of the largest. Dither keeps their sum.
        dither = (torch.arange(x.shape[0])[:, None] * _GOLDEN).frac()
        by_unit, unit_scale = _rounded(slope * x_scale, 0, _RIGHT, dither)
        return _product(by_token, w.T) * token_scale, (_product(x.T, by_unit.T) * unit_scale).T


class _IntegerLinear(nn.Linear):
    def forward(self, tokens: Tensor) -> Tensor:
        product = _Linear.apply(tokens.flatten(0, -2), self.weight)
        product = product.unflatten(0, tokens.shape[:-1])
        return product if self.bias is None else product + self.bias


def multiply_in_int8(module: nn.Module) -> None:
    for layer in module.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = _IntegerLinear
