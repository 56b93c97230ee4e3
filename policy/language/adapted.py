"""The tagger's network where the encoder itself is adapted: its next layers are trained, with two heads."""

import torch
from torch import Tensor, nn

from policy.language.encoder import WIDTH, Encoder, forward_layer

FROZEN_LAYERS = 2  # those below the adapted ones


class AdaptedNetwork(nn.Module):
    def __init__(self, encoder: Encoder, layers: int, flags: int, tags: int, acts: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.ParameterDict({name: nn.Parameter(each.clone()) for name, each in weights.items()})
            for weights in encoder.layers[FROZEN_LAYERS : FROZEN_LAYERS + layers]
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
