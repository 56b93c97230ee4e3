import itertools

import pytest
import torch

from policy.model.decoder import ActDecoder, Offsets

TARGETS = [("offer", "time"), ("bye",), ("request", "date", "offer", "time")]


@pytest.fixture(scope="module")
def inputs():
    torch.manual_seed(0)
    mask = torch.tensor([[True, True, False], [True, False, False], [True, True, True]])
    return torch.eye(3), torch.randn(3, 3, 4), mask


@pytest.fixture(scope="module")
def decoder(inputs):
    decoder = ActDecoder(["offer", "request", "time", "date", "bye"], 3, 4, 16, 8)
    optimiser = torch.optim.Adam(decoder.parameters(), 0.03)
    for _ in range(30):
        optimiser.zero_grad()
        (-decoder.log_probs(*inputs, TARGETS).mean()).backward()
        optimiser.step()
    return decoder


def first(inputs):
    return [tensor[:1] for tensor in inputs]


def test_greedy_decoding_gives_back_what_was_learnt(decoder, inputs):
    assert decoder.greedy(*inputs) == TARGETS


def test_samples_follow_the_learnt_distribution(decoder, inputs):
    torch.manual_seed(0)
    samples = decoder.sample(*(tensor.repeat_interleave(200, 0) for tensor in first(inputs)))
    assert samples.count(TARGETS[0]) > 180


def test_a_wide_beam_agrees_with_scoring_every_sequence(decoder, inputs):
    every = [row for length in (1, 2, 3) for row in itertools.product(decoder.tokens, repeat=length)]
    repeated = [tensor.repeat_interleave(len(every), 0) for tensor in first(inputs)]
    best = decoder.log_probs(*repeated, every).exp().topk(5)
    found = decoder.beam(*first(inputs), width=125, allowed=lambda prefix: len(prefix) <= 3)
    assert [tokens for tokens, _ in found] == [every[index] for index in best.indices]
    assert [probability for _, probability in found] == pytest.approx(best.values.tolist(), rel=1e-3)


def test_the_beam_leaves_out_invalid_sequences(decoder, inputs):
    found = decoder.beam(*first(inputs), valid=lambda tokens: "date" in tokens)
    assert len(found) == 5
    assert all("date" in tokens for tokens, _ in found)
    assert decoder.beam(*first(inputs), valid=lambda tokens: False) == []


def test_masked_memory_and_padding_change_nothing(decoder, inputs):
    context, memory, mask = inputs
    together = decoder.log_probs(context, memory, mask, TARGETS)
    alone = decoder.log_probs(context[1:2], memory[1:2, :1], mask[1:2, :1], TARGETS[1:2])
    assert together[1].item() == pytest.approx(alone.item(), abs=1e-5)


def test_an_unknown_token_is_named(decoder, inputs):
    with pytest.raises(ValueError, match="popcorn"):
        decoder.log_probs(*first(inputs), [("popcorn",)])


def test_offsets_steer_one_example_and_leave_the_others(decoder, inputs):
    rows = len(decoder.tokens) + 1
    offsets = Offsets(torch.zeros(3, rows, 16), torch.zeros(3, rows))
    assert torch.equal(decoder.log_probs(*inputs, TARGETS, offsets), decoder.log_probs(*inputs, TARGETS))
    offsets.bias[0, decoder.tokens.index("offer") + 1] = -100
    steered, *others = decoder.greedy(*inputs, offsets)
    assert "offer" not in steered
    assert others == TARGETS[1:]
