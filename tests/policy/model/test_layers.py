import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from policy.model.layers import BiLSTM, Pool, SkipHead, SoftAlignment, length_mask

LENGTHS = torch.tensor([5, 1, 3])
MASK = length_mask(LENGTHS, 5)


@pytest.fixture
def memory():
    torch.manual_seed(0)
    return torch.randn(3, 5, 4)


def test_bilstm_equals_a_bidirectional_lstm_over_packed_sequences(memory):
    ours = BiLSTM(4, 6)
    reference = torch.nn.LSTM(4, 6, batch_first=True, bidirectional=True)
    backward = {f"{name}_reverse": weight for name, weight in ours.backward.state_dict().items()}
    reference.load_state_dict(ours.onward.state_dict() | backward)
    packed = pack_padded_sequence(memory, LENGTHS, batch_first=True, enforce_sorted=False)
    expected, _ = pad_packed_sequence(reference(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(memory, MASK)[MASK], expected[MASK])


@pytest.mark.parametrize("cells", [2, 9])
def test_alignment_follows_the_equations_and_ignores_padding(memory, cells):
    layer = SoftAlignment(7, 4, 6)
    own = torch.randn(3, cells, 7)
    other = memory[2, :3]
    scores = layer.own(own[2]) @ layer.bilinear.weight @ layer.other(other).T
    expected = torch.cat([layer.own(own[2]), scores.softmax(-1) @ other], -1)
    torch.testing.assert_close(layer(own, memory, MASK)[2], expected)


def test_pooling_one_cell_gives_that_cell(memory):
    torch.testing.assert_close(Pool(4, 6)(memory, MASK)[1], memory[1, 0])


def test_an_empty_memory_gives_finite_skip_logits(memory):
    pooled = Pool(4, 6)(memory, torch.zeros_like(MASK))
    assert SkipHead(4)(pooled, pooled).isfinite().all()
