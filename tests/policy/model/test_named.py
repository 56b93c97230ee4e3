import numpy as np

from policy.model.named import NEVER, Axis, rearranged


def test_an_older_layer_gives_the_same_outputs_inside_a_larger_one():
    weights = {"weight": np.array([[1.0, 2.0], [3.0, 4.0]]), "bias": np.array([5.0, 6.0])}
    old, new = {"in": ["a", "b"], "out": ["x", "y"]}, {"in": ["b", "c", "a"], "out": ["y", "z", "x"]}
    wider = rearranged(weights, {"weight": Axis("in", 1)}, old, new)
    larger = rearranged(wider, {"weight": Axis("out", 0), "bias": Axis("out", 0, NEVER)}, old, new)
    a, b, c = 10.0, 100.0, 7.0
    assert (larger["weight"] @ np.array([b, c, a]) + larger["bias"]).tolist() == [436.0, NEVER, 215.0]
