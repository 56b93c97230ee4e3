"""Trained layers, run by NumPy on one example. layers.py has the same for training, in PyTorch.

Serving so takes 170 MB less, and spares its threads a handover of the interpreter at every small operation.
"""

from collections.abc import Mapping

import numpy as np

Array = np.ndarray
Arrays = Mapping[str, Array]
# Finite, unlike -inf, so that an empty memory gives no NaN.
MASKED = -1e9


def sigmoid(values: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))


def relu(values: Array) -> Array:
    return np.asarray(np.maximum(values, 0))


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


def gelu(values: Array) -> Array:
    """NumPy has no erf. This is formula 7.1.26 of Abramowitz and Stegun, good to 2e-7."""
    size = np.abs(values)
    t = 1 / (1 + 0.3275911 * 0.5**0.5 * size)
    series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))))
    return np.asarray(relu(values) - 0.5 * size * series * np.exp(-0.5 * size * size))


def joined(*parts: Array) -> Array:
    return np.concatenate(parts, -1)


class Frozen:
    """A module's weights under PyTorch's names. Each method runs the layer of that name."""

    def __init__(self, weights: Arrays) -> None:
        self.weights = weights

    def linear(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self.weights[f"{name}.weight"].T
        if (bias := self.weights.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs

    def dense(self, name: str, inputs: Array) -> Array:
        return relu(self.linear(f"{name}.0", inputs))

    def layer_norm(self, name: str, inputs: Array, epsilon: float = 1e-5) -> Array:
        centred = inputs - inputs.mean(-1, keepdims=True)
        spread = np.sqrt((centred * centred).mean(-1, keepdims=True) + epsilon)
        return np.asarray(centred / spread * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])

    def lstm_cell(self, name: str, inputs: Array, hidden: Array, cell: Array) -> tuple[Array, Array]:
        gates = self._gates(name, inputs) + hidden @ self.weights[f"{name}.weight_hh_l0"].T
        keep, forget, new, show = gates.reshape(len(gates), 4, -1).swapaxes(0, 1)
        cell = sigmoid(forget) * cell + sigmoid(keep) * np.tanh(new)
        return sigmoid(show) * np.tanh(cell), cell

    def bilstm(self, name: str, memory: Array) -> Array:
        return joined(
            self._lstm(f"{name}.onward", memory), self._lstm(f"{name}.backward", memory[::-1])[::-1]
        )

    def aligned(self, name: str, memory: Array, other: Array) -> Array:
        own, keys = self.dense(f"{name}.own", memory), self.dense(f"{name}.other", other)
        return joined(own, softmax(own @ self.linear(f"{name}.bilinear", keys).T) @ other)

    def pooled(self, name: str, memory: Array) -> Array:
        scores = self.linear(f"{name}.score.2", np.tanh(self.linear(f"{name}.score.0", memory)))
        return np.asarray(softmax(scores[:, 0]) @ memory)

    def _gates(self, name: str, inputs: Array) -> Array:
        weight, *biases = (self.weights[f"{name}.{each}_l0"] for each in ("weight_ih", "bias_ih", "bias_hh"))
        return np.asarray(inputs @ weight.T + sum(biases))

    def _lstm(self, name: str, memory: Array) -> Array:
        """`lstm_cell` along a memory. One tanh does for all four gates, as a sigmoid is a scaled one."""
        recurrent = self.weights[f"{name}.weight_hh_l0"]
        size = recurrent.shape[1]
        scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), size)
        recurrent, shift, gates = recurrent.T * scale, 1 - scale, np.empty_like(scale)
        keep, forget, new, show = gates.reshape(4, -1)
        states = np.empty((len(memory), size), np.float32)
        hidden, cell = np.zeros((2, size), np.float32)
        for given, state in zip(self._gates(name, memory) * scale, states, strict=True):
            np.tanh(given + hidden @ recurrent, gates)
            gates *= scale
            gates += shift
            cell = forget * cell + keep * new
            hidden = np.multiply(show, np.tanh(cell), state)
        return states
