"""The tagger's network where the encoder itself is adapted: its next layers are trained, with two heads."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from policy.language.encoder import EPSILON, FROZEN_LAYERS, HEADS, WIDTH, Encoder
from policy.model.storage import as_tensors


def forward_layer(weights: Mapping[str, Tensor], states: Tensor) -> Tensor:
    def linear(name: str, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, weights[f"{name}_weight"], weights[f"{name}_bias"])

    def residual(name: str, update: Tensor, before: Tensor) -> Tensor:
        scale, shift = weights[f"{name}_LayerNorm_weight"], weights[f"{name}_LayerNorm_bias"]
        return functional.layer_norm(
            linear(f"{name}_dense", update) + before, (WIDTH,), scale, shift, EPSILON
        )

    query, key, value = (
        linear(f"attention_self_{part}", states).view(*states.shape[:2], HEADS, -1).transpose(1, 2)
        for part in ("query", "key", "value")
    )
    attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
    states = residual("attention_output", attended, states)
    return residual("output", functional.gelu(linear("intermediate_dense", states)), states)


class AdaptedNetwork(nn.Module):
    def __init__(self, encoder: Encoder, layers: int, flags: int, tags: int, acts: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.ParameterDict({name: nn.Parameter(each) for name, each in as_tensors(weights).items()})
            for weights in map(encoder.layer_weights, range(FROZEN_LAYERS, FROZEN_LAYERS + layers))
        )
        self.flags = nn.Linear(flags, WIDTH, bias=False)
        nn.init.normal_(self.flags.weight, std=0.08)
        self.dropout = nn.Dropout(0.1)
        self.tags = nn.Linear(WIDTH, tags)
        self.evidence = nn.Linear(WIDTH, WIDTH)
        self.acts = nn.Linear(2 * WIDTH, acts)
        nn.init.constant_(self.acts.bias, -4.0)

    def forward(self, inputs: tuple[Tensor, Tensor, Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        """The vectors have one row more than the flags: the encoder's mark for the end of the text."""
        _, _, flags, vectors = inputs
        states = self.dropout(vectors.float()) + nn.functional.pad(self.flags(flags.float()), (0, 0, 0, 1))
        for layer in self.layers:
            states = forward_layer(dict(layer.named_parameters()), states)
        states = self.dropout(states)
        whole = torch.cat([self.evidence(states).max(1).values.relu(), states.mean(1)], -1)
        return self.tags(states[:, 1:-1]), self.acts(whole)
