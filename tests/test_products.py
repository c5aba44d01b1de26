import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from lexbridge.training.device import Factor, LinearLayers

SIDES = st.integers(1, 70)


def whole_numbers(*shape):
    """So small that bf16 holds them, and every sum of 70 of their products, exactly."""
    return torch.randint(-1, 2, shape, generator=torch.Generator().manual_seed(sum(shape))).float()


@settings(max_examples=20)
@given(SIDES, SIDES, SIDES, st.booleans())
def test_a_padded_layer_has_torchs_values_and_gradients(rows, inputs, outputs, biased):
    layer = torch.nn.Linear(inputs, outputs, bias=biased)
    layer.load_state_dict({k: whole_numbers(*w.shape) for k, w in layer.state_dict().items()})
    x, weights = whole_numbers(1, rows, inputs).requires_grad_(), whole_numbers(rows, outputs)

    def results():
        y = layer(x).relu_()
        return y, *torch.autograd.grad((y * weights).sum(), [x, *layer.parameters()])

    with LinearLayers(torch.bfloat16):
        padded = results()
    torch.testing.assert_close(padded, results(), rtol=0, atol=0)


def test_a_layer_rounds_its_factors_and_answers_in_fp32():
    layer = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.ones_(layer.weight)
    with LinearLayers(torch.bfloat16):
        y = layer(torch.tensor([[257.0]]))
    assert (y.item(), y.dtype) == (256, torch.float32)


def test_many_lengths_share_few_shapes_with_little_padding():
    padded = {n: len(Factor.of(torch.ones(n, 1), torch.bfloat16).values) for n in range(256, 2048)}
    assert len(set(padded.values())) == 25
    assert all(n <= length <= 1.125 * n for n, length in padded.items())
