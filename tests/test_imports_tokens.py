"""Attention, transformer layers and graph layers, from PyTorch."""

import numpy as np
import pytest
from test_imports import MARKS, told
from test_imports_kinds import imported, is_like, module
from test_imports_pictures import gradients_of

import symnet
from symnet import Attention, Dense, Graph, LayerNorm, Readout, SymnetError

pytestmark = MARKS
SHAPE = (3, 4)
PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0.0]])
LOOPED = PATH + np.eye(3)


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


def randomized(torch, model):
    """PyTorch starts some biases at 0, and the scales of norms at 1."""
    for parameter in model.parameters():
        torch.nn.init.uniform_(parameter, -1, 1)
    return model.double()


def linears(torch, count, units=4, bias=True):
    return [torch.nn.Linear(4, units, bias) for _ in range(count)]


@pytest.mark.parametrize("norm_first", [False, True])
def test_a_transformer_layer_has_the_gradients_of_torch(torch, norm_first):
    model = randomized(
        torch, torch.nn.TransformerEncoderLayer(4, 2, 5, batch_first=True, norm_first=norm_first)
    )
    net = imported(torch, model, SHAPE, input_shape=SHAPE)
    ours, own = gradients_of(torch, model, net, SHAPE), model.self_attn
    packed = zip(own.in_proj_weight.grad.chunk(3), own.in_proj_bias.grad.chunk(3), strict=True)
    first, second, attention, dense = (
        [parameter.grad for part in parts for parameter in part.parameters()]
        for parts in ([model.norm1], [model.norm2], [own.out_proj], [model.linear1, model.linear2])
    )
    attention = [*(gradient for pair in packed for gradient in pair), *attention]
    theirs = first + attention + second + dense if norm_first else attention + first + dense + second
    for found, expected in zip(ours, theirs, strict=True):
        assert found.shape == expected.shape and np.abs(found - expected.numpy()).max() < 1e-12


def test_a_float32_encoder_with_its_tokens_first(torch, tmp_path):
    nn = torch.nn
    layer = nn.TransformerEncoderLayer(4, 2, 5, activation="gelu")
    encoder = nn.TransformerEncoder(layer, 2, nn.LayerNorm(4), enable_nested_tensor=False)
    mask = nn.Transformer.generate_square_subsequent_mask(3)
    model = module(torch, lambda x, e, out: out(e(x, mask).mean(0)), encoder, nn.Linear(4, 2)).float()
    net, layers = symnet.from_torch(model, input_shape=SHAPE), []
    for start in (0, 5):
        layers += [Attention(2, causal=True, output=True, skip=start), LayerNorm()]
        layers += [Dense(5, activation="gelu"), Dense(4, skip=start + 2), LayerNorm()]
    assert is_like(net, SHAPE, [*layers, LayerNorm(), Readout(), Dense(2)])
    symnet.save(net, tmp_path / "net.toml")
    assert symnet.load(tmp_path / "net.toml") == net


def test_attention_however_it_is_written(torch):
    nn, f = torch.nn, torch.nn.functional
    later = torch.ones(3, 3).triu(1).bool()

    def heads(h):
        return h.view(len(h), 3, 2, 2).transpose(1, 2)

    def raschka(x, q, k, v, out):
        scores = heads(q(x)) @ heads(k(x)).transpose(2, 3)
        scores.masked_fill_(later, -torch.inf)
        weights = f.dropout(torch.softmax(scores / 2**0.5, dim=-1), training=False)
        return out((weights @ heads(v(x))).transpose(1, 2).contiguous().view(len(x), 3, 4))

    def head(x, q, k, v):
        scores = q(x) @ k(x).transpose(-2, -1) * 2**-0.5
        return f.softmax(scores.masked_fill(later, float("-inf")), dim=-1) @ v(x)

    def karpathy(x, out, *parts):
        return out(torch.cat([head(x, *parts[:3]), head(x, *parts[3:])], dim=-1))

    def packed(x, qkv, out):
        mixed = f.scaled_dot_product_attention(*map(heads, qkv(x).split(4, dim=2)), is_causal=True)
        return out(mixed.transpose(1, 2).flatten(2))

    def prince(x, *parts):
        q, k, v = (part.weight @ x.mT + part.bias[:, None] for part in parts)
        return (v @ (k.mT @ q).softmax(1)).mT

    def einsum(x, q, k, v):
        scores = torch.einsum("btd,bud->btu", q(x), k(x)) / 2
        return torch.einsum("btu,bud->btd", torch.where(later, -1e9, scores).softmax(2), v(x))

    def library(x, attention):
        return attention(*[x.transpose(0, 1)] * 3, attn_mask=later)[0].transpose(0, 1)

    causal = Attention(2, causal=True, output=True)
    unbiased = {name: {"bias": False} for name in ("query", "key", "value")}
    for forward, parts, layer in [
        (raschka, linears(torch, 4), causal),
        (
            karpathy,
            linears(torch, 1) + linears(torch, 6, 2, False),
            Attention(2, True, True, output=True, **unbiased),
        ),
        (packed, [nn.Linear(4, 12), nn.Linear(4, 4)], causal),
        (prince, linears(torch, 3), Attention(scaled=False)),
        (einsum, linears(torch, 3), Attention(causal=True)),
        (library, [nn.MultiheadAttention(4, 2)], causal),
    ]:
        net = imported(torch, randomized(torch, module(torch, forward, *parts)), SHAPE, input_shape=SHAPE)
        assert is_like(net, SHAPE, [layer]), forward.__name__
    for batch_first in (False, True):
        net = symnet.from_torch(nn.MultiheadAttention(4, 2, batch_first=batch_first), input_shape=SHAPE)
        assert is_like(net, SHAPE, [Attention(2, output=True)])


def test_what_attention_lacks_is_told(torch):
    for forward, note in [
        (lambda x, a: (x @ x.mT).softmax(-1) @ x, "the identity as weights"),
        (lambda x, a: (a(x) @ a(x).mT / 7).softmax(-1) @ a(x), "folded into the query's weights"),
        (lambda x, a: a(a(x).relu()[:, -1]), "have weights of zero in layer 3"),
    ]:
        model = module(torch, forward, *linears(torch, 1))
        assert note in told(lambda model=model: imported(torch, model, SHAPE, input_shape=SHAPE))[1]


WEIGHTED = PATH * [1, 2, 0.5]


def mean(matrix):
    return matrix / matrix.sum(1, keepdims=True)


def kipf(matrix):
    return matrix / np.sqrt(np.outer(matrix.sum(1), matrix.sum(1)))


@pytest.mark.parametrize(
    ("matrix", "settings"),
    [
        (LOOPED, {}),
        (PATH, {"self_loops": False}),
        (mean(LOOPED), {"aggregation": "mean"}),
        (kipf(LOOPED), {"aggregation": "kipf"}),
        (kipf(PATH) + np.eye(3), {"aggregation": "kipf", "self_loops": False, "self_weight": 1}),
        (WEIGHTED + 1.5 * np.eye(3), {"adjacency": WEIGHTED, "self_loops": False, "self_weight": 1.5}),
        (mean(WEIGHTED + np.eye(3)), {"adjacency": WEIGHTED, "aggregation": "mean"}),
    ],
)
def test_the_matrix_shows_the_aggregation(torch, matrix, settings):
    a = torch.tensor(matrix)
    model = module(torch, lambda x, w: w(a @ x).relu(), torch.nn.Linear(4, 2))
    layer = Graph(2, activation="relu", **{"adjacency": PATH} | settings)
    assert is_like(imported(torch, model, SHAPE, input_shape=SHAPE), SHAPE, [layer])


def test_graph_layers_however_they_are_written(torch):
    a, graph = torch.tensor(LOOPED), Graph(2, PATH)
    alone, degrees = Graph(2, PATH, bias=False), a.sum(1, keepdim=True)
    for features, forward, layers in [
        (4, lambda x, w: (a @ (x @ w.weight.T) + w.bias).sum(1), [graph, Readout("sum")]),
        (1, lambda x, w: (a @ x @ w.weight.T + w.bias).max(1).values, [graph, Readout("max")]),
        (4, lambda x, w: (w.weight @ x.mT @ a + w.bias[:, None]).mean(2), [graph, Readout()]),
        (4, lambda x, w: torch.stack([torch.sparse.mm(a.to_sparse(), h @ w.weight.T) for h in x]), [alone]),
        (4, lambda x, w: w(torch.tensor(PATH) @ x + x), [graph]),
        (4, lambda x, w: a @ w(x) / degrees, [Graph(2, PATH, aggregation="mean")]),
        (4, lambda x, w: a @ w(x), [Dense(2), alone]),  # each neighbour passes the bias on
    ]:
        model, shape = module(torch, forward, torch.nn.Linear(features, 2)), (3, features)
        assert is_like(imported(torch, model, shape, input_shape=shape), shape, layers), layers


def test_refusals_on_tokens_and_nodes(torch):
    nn, eye = torch.nn, torch.eye(3).double()

    def attention(weights):
        return module(torch, lambda x, q, k, v: weights(q(x) @ k(x).mT) @ v(x), *linears(torch, 3))

    def graph(matrix):
        return module(torch, lambda x, w: matrix @ w(x), *linears(torch, 1))

    encoder = nn.TransformerEncoderLayer(4, 2, 5, batch_first=True)
    for model, message in [
        (attention(lambda s: s.masked_fill(eye > 0, -torch.inf).softmax(-1)), "another mask than the causal"),
        (attention(lambda s: s.masked_fill(eye > 0, 0).softmax(-1)), "Mask them with -inf"),
        (attention(lambda s: s.softmax(-2)), "within attention.*softmax\\(Q"),
        (attention(torch.relu), "relu, at this place within attention"),
        (module(torch, lambda x, e: e(x)[:, 0], encoder), "drops the values before the outputs"),
        (module(torch, lambda x, e: e(x + torch.eye(3, 4)), encoder), "positional encoding to the data"),
        (module(torch, lambda x, e: e(x.long()), nn.Embedding(5, 4)), "Embedding '0'.*embedded tokens"),
        (
            module(torch, lambda x, d: d(x, x), nn.TransformerDecoderLayer(4, 2, 5)),
            "TransformerDecoderLayer '0'",
        ),
        (
            module(torch, lambda x, w: w(x).log_softmax(-1), *linears(torch, 1)),
            "returns the scores before it",
        ),
        (graph(eye - 0.5), "mixes the tokens or nodes with weights"),
        (graph(eye.cumsum(0).cumsum(1)), "different shares of themselves"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_torch(model, input_shape=SHAPE)
    for model in (encoder, attention(lambda s: s.softmax(-1)), graph(eye)):
        with pytest.raises(SymnetError, match="input_shape="):
            symnet.from_torch(model)
