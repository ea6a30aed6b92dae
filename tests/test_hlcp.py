"""The fast network against a literal reading of the paper's equations 3 to 8, and what it learns."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from models.hlcp.network import BEAM, FILTER_WIDTH, Hlcp
from models.hlcp.operations import usual_size
from models.neural import threads
from models.neural.embeddings import loaded_vectors
from models.neural.lessons import Split, of_every_cause
from models.neural.network import Batch, NeuralSettings
from models.neural.training import Run, fit
from models.predictor.examples import Cited
from models.predictor.fitting import default_settings
from models.predictor.labels import LabelTree
from models.predictor.mixture import fit_mixture
from models.predictor.ragged import Ragged

PATHS = [("a",), ("a", "b"), ("a", "b", "c"), ("a", "d"), ("e", "e", "f"), ("e", "g"), ("h",)]
WIDE = [(str(a), str(b), str(c)) for a in range(8) for b in range(3) for c in range(2)]
LENGTHS = [1, 2, 7, 30, 4, 11, 3]


def network(fused=True, paths=PATHS, **settings):
    torch.manual_seed(0)
    labels = LabelTree(paths)
    names = [[1 + (node + k) % 39 for k in range(1 + node % 3)] for node in range(len(labels.nodes))]
    settings = NeuralSettings(**{"size": 16, "word_size": 12, "dropout": 0, "word_dropout": 0} | settings)
    net = Hlcp(settings, 40, labels, names)
    net.embedding.weight.data.normal_()
    net.scorer.data.normal_()
    net.fused = fused
    return net, labels, names


def cases(lengths=LENGTHS):
    random = np.random.default_rng(0)
    return Ragged(np.cumsum([0, *lengths]), random.integers(1, 40, sum(lengths)))


def literal(net, labels, names, words, path):
    """log p(y_i | y_1:i-1, x) and the attention weights at each step, one case and one word at a time."""
    x = net.embedding.weight[torch.tensor(words)]
    margin = torch.zeros(FILTER_WIDTH // 2, x.shape[1])
    x = torch.cat([margin, x, margin])
    v = torch.stack([torch.relu(net.convolution(x[m : m + FILTER_WIDTH].flatten())) for m in range(len(words))])
    state = (v.max(0).values, torch.zeros(v.shape[1]))
    nodes = [path[:depth] for depth in range(len(path) + 1)]
    has_children = any(other[:-1] == path for other in labels.nodes if other)
    steps, weights = [], []
    for parent, child in zip(nodes, nodes[1:] + [path] * has_children, strict=False):
        y = net.name_vectorizer(net.embedding.weight[torch.tensor(names[labels.node_index[parent]])])[0][-1]
        alpha = torch.stack([net.scorer @ torch.tanh(net.query(y) + net.key(v_j)) for v_j in v]).softmax(0)
        state = net.predictor(torch.cat([y, alpha @ v]), state)
        allowed = [
            (bool(node) and node[:-1] == parent) or (node == parent and node in labels.classes) for node in labels.nodes
        ]
        logits = net.classifier(state[0]).masked_fill(~torch.tensor(allowed), -torch.inf)
        steps.append(logits.log_softmax(0)[labels.node_index[child]])
        weights.append(alpha)
    return torch.stack(steps), torch.stack(weights)


def gradients(net, loss):
    net.zero_grad()
    loss.backward()
    return {name: parameter.grad.to_dense().clone() for name, parameter in net.named_parameters()}


@pytest.mark.parametrize("key_size", [None, 4])
@pytest.mark.parametrize("fused", [True, False])
def test_loss_and_gradients_follow_the_equations(fused, key_size):
    (net, labels, names), data = network(fused, key_size=key_size), cases()
    expected = torch.stack(
        [-literal(net, labels, names, data.row(i), p)[0].mean() for i, p in enumerate(labels.classes)]
    ).mean()
    loss = net.loss(Batch.of(data, "cpu"), torch.arange(len(PATHS)))
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(gradients(net, loss), gradients(net, expected), atol=2e-6, rtol=1e-3)


@pytest.mark.parametrize("fused", [True, False])
@torch.no_grad()
def test_scores_and_attention_follow_the_equations(fused):
    (net, labels, names), data = network(fused), cases()
    expected = [[literal(net, labels, names, data.row(i), path) for path in labels.classes] for i in range(data.rows)]
    np.testing.assert_allclose(net.score_all(data), [[steps.sum() for steps, _ in row] for row in expected], atol=1e-5)
    for i, weights in enumerate(net.attention(Batch.of(data, "cpu"), torch.arange(len(PATHS)))):
        torch.testing.assert_close(weights, expected[i][i][1])


@pytest.mark.parametrize("without", [None, "names", "attention"])
def test_a_pruned_search_leaves_all_probability_on_paths_of_the_tree(without):
    net, _, _ = network(without=without, paths=WIDE, prunes=True)
    scores = net.score_all(cases())
    assert scores.shape == (len(LENGTHS), len(WIDE))
    np.testing.assert_allclose(np.exp(scores).sum(1), 1, atol=1e-5)


def test_the_papers_beam_follows_five_branches_however_unlikely_and_no_more():
    net, labels, _ = network(paths=WIDE)
    net.classifier.bias.data[labels.node_index[("0",)]] = 12
    found = net.score_all(cases()) > -40
    assert found.sum(1).tolist() == [BEAM * 2] * len(LENGTHS)
    assert all(len({WIDE[c][0] for c in np.flatnonzero(row)}) > 1 for row in found)


def test_without_the_mask_a_sequence_may_leave_the_tree():
    """The root's step favours a cause three levels down, which only the mask would stop."""
    net, labels, _ = network(without="mask")
    net.classifier.bias.data[labels.node_index[("a", "b", "c")]] = 12
    scores = net.score_all(cases())
    assert np.exp(scores[:, labels.class_index[("a", "b", "c")]]).min() > 0.99


def test_given_vectors_are_used_as_they_are(tmp_path):
    (tmp_path / "words.vec").write_text("2 3\n被告 1 0 -7\n借款 0.5 2 0\n", encoding="utf-8")
    table = loaded_vectors(str(tmp_path / "words.vec"), ["<pad>", "借款", "原告", "被告"], 0)
    assert table[[0, 1, 3]].tolist() == [[0, 0, 0], [0.5, 2, 0], [1, 0, -7]]
    assert table[2].all()


@pytest.mark.parametrize("fused", [True, False])
def test_padding_and_batch_company_change_nothing(fused):
    (net, _, _), data = network(fused), cases()
    alone = np.concatenate([net.score_all(data.take(np.array([i]))) for i in range(data.rows)])
    np.testing.assert_allclose(net.score_all(data), alone, atol=1e-5)


def taught(settings, causes, tmp_path):
    """A network trained on cases in which word 1 + c stands for cause c, among words that mean nothing."""
    random = np.random.default_rng(0)
    data = Ragged.of([random.permutation([*random.integers(10, 40, 5), *(1 + c for c in own)]) for own in causes])
    causes = Ragged.of(causes)
    examples = SimpleNamespace(
        causes={"train": causes},
        order=np.arange(data.rows),
        counts=np.bincount(causes.values),
        cited=lambda _: Cited(causes, np.full(data.rows, len(PATHS))),
    )
    net, _, _ = network(**settings.model_dump() | {"size": 32, "word_size": 32, "learning_rate": 0.01, "batch": 32})
    before = {name: value.clone() for name, value in net.named_parameters()}
    train, order = of_every_cause(data, examples, net.settings)
    fit(net, train, order, Split(data, causes.values[causes.offsets[:-1]]), Run(tmp_path, epochs=6))
    unmoved = [name for name, value in net.named_parameters() if torch.equal(value, before[name])]
    return np.exp(net.score_all(data)), unmoved


DEFAULT = default_settings(0).model_copy(update={"articles": len(PATHS)})


@pytest.mark.parametrize("settings", [NeuralSettings(), DEFAULT], ids=["paper", "default"])
def test_the_network_learns_by_itself(settings, tmp_path):
    classes = np.arange(420) % len(PATHS)
    chances, unmoved = taught(settings, classes[:, None], tmp_path)
    assert (chances.argmax(1) == classes).mean() > 0.95
    assert unmoved == []


def test_a_cause_that_is_never_first_is_learned(tmp_path):
    chances, _ = taught(DEFAULT, [[0, 6], [1], [2], [3], [4], [5]] * 60, tmp_path)
    assert chances[::6, [0, 6]].mean(0).min() > 0.3
    assert chances[1::6, 6].mean() < 0.05


def test_articles_that_a_source_could_not_list_are_not_taught_as_absent():
    cited = Cited(Ragged.of([[0], [], [2]]), np.array([2, 0, 3]))
    batch, _ = Split(cases([1, 2, 3]), np.arange(3), cited=cited).batch(np.arange(3), 3, "cpu")
    np.testing.assert_array_equal(batch.cited, [[1, 0, np.nan], [np.nan] * 3, [0, 0, 1]])


def test_thinning_keeps_each_case_its_own_words():
    lengths = [1, 200, 1, 300]
    batch = Batch.of(Ragged(np.cumsum([0, *lengths]), np.arange(4).repeat(lengths)), "cpu").thinned(0.5)
    assert [set(words.tolist()) for words in batch.words.split(batch.offsets.diff().tolist())] == [{0}, {1}, {2}, {3}]
    assert 180 < len(batch.words) < 320


def test_the_offsets_favour_a_cause_that_is_seldom_right():
    """Causes 0 and 2 are as frequent and as often chosen, but 0 is never chosen with confidence."""
    chances = np.repeat([[0.5, 0.4, 0.1], [0.3, 0.6, 0.1], [0.02, 0.02, 0.96]], [50, 150, 50], 0)
    scores, classes = [np.log(chances)] * 2, np.repeat([0, 1, 2], [100, 100, 50])
    offsets = fit_mixture(scores, classes, np.array([100, 300, 100])).offsets
    assert offsets[0] > offsets[2] + 0.1


def test_only_large_operations_share_threads_and_the_count_is_given_back():
    with threads._threads(3):
        with threads.one_thread():
            counts = [torch.get_num_threads()]
            with threads.all_threads():
                counts.append(torch.get_num_threads())
            counts.append(torch.get_num_threads())
        assert [*counts, torch.get_num_threads()] == [1, 3, 1, 3]


def test_products_come_in_few_sizes_with_little_padding():
    sizes = {rows: usual_size(rows) for rows in range(1, 40_000)}
    assert all(rows <= size <= rows * 9 / 8 for rows, size in sizes.items())
    assert len({sizes[rows] for rows in range(20_000, 40_000)}) < 10
