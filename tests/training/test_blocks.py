import copy
import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.errors import InputError
from training.losses import binary_focal, class_focal
from training.networks.attention import CrossModality, DualAttention, SingleModality
from training.networks.checklist import WeightedDiagnosis
from training.networks.dual_track import (
    BottomUp,
    CoordinateAttention,
    DualTrackHead,
    FeaturePyramid,
    GlobalContext,
)
from training.networks.embeddings import label_vectors
from training.networks.encoders import Features
from training.networks.graph import DigraphConvolution
from training.networks.integer import multiply_in_int8
from training.recipe import Recipe


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def close(a, b):
    return torch.allclose(a, b, atol=1e-5)


def test_single_modality_attention_follows_its_tokens_in_any_order():
    block, tokens, order = SingleModality(16), torch.randn(2, 5, 16), torch.randperm(5)
    assert close(block(tokens)[:, order], block(tokens[:, order]))


def test_cross_modality_attention_takes_the_other_photos_values():
    block, first = CrossModality(16), torch.randn(1, 5, 16)
    same_everywhere = torch.randn(1, 1, 16).expand(1, 5, 16)
    update = block(first, same_everywhere)[0] - first
    assert close(update, update[:, :1].expand_as(update))
    assert update.abs().max() > 1e-3


def test_only_the_shared_stream_mixes_the_two_photos():
    block, (first, second, other) = DualAttention(16), torch.randn(3, 1, 5, 16)
    before, after = block(first, second, (first, second)), block(first, other, (first, other))
    assert close(before[0], after[0])
    assert not close(before[2][0], after[2][0])


def test_the_convolution_reaches_only_connected_nodes():
    convolution = DigraphConvolution(np.array([[0.0, 1, 0], [0, 0, 0], [0, 0, 0]]), 3, 4, 8)
    nodes = torch.randn(3, 4)
    moved = convolution(nodes + torch.tensor([[1.0], [0], [0]])) - convolution(nodes)
    assert (moved.abs().sum(dim=1) > 1e-4).tolist() == [True, True, False]


def test_the_weighted_diagnosis_is_positive_sums_to_ten_and_spans_the_probabilities():
    diagnosis = WeightedDiagnosis(CRITERION_KEYS)
    assert diagnosis.weights[0].tolist() == pytest.approx([2, 2, 2, 1, 1, 1, 1])
    assert diagnosis(torch.zeros(1, 7)).sigmoid().max() < 0.05
    assert diagnosis(torch.ones(1, 7)).sigmoid().min() > 0.95
    for parameter in diagnosis.parameters():
        parameter.normal_(0, 0.2)
    assert (diagnosis.weights > 0).all()
    assert diagnosis.weights.sum(dim=1).tolist() == pytest.approx([10, 10])
    (scale, bias), values = diagnosis.curve, torch.rand(1, 7)
    assert close(diagnosis(values)[0, 0], scale * (values @ diagnosis.weights[0])[0] + bias)


def test_coordinate_attention_is_a_row_gate_times_a_column_gate():
    features = torch.rand(1, 16, 4, 6) + 1
    gates = CoordinateAttention(16)(features) / features
    assert gates.min() > 0 and gates.max() < 1
    assert (torch.linalg.matrix_rank(gates[0], atol=1e-4) == 1).all()


def test_global_context_gives_every_place_the_same_view_of_the_whole():
    block, features = GlobalContext(8), torch.randn(1, 8, 4, 4)
    own, context = block(features).split(8, dim=1)
    assert close(own, features)
    assert close(context, context[..., :1, :1].expand_as(context))
    features[..., 3, 3] += 5
    assert not close(block(features)[:, 8:, 0, 0], context[..., 0, 0])


def test_the_pyramid_has_the_papers_stages_and_uses_them_all():
    maps = BottomUp().eval()(torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8))
    assert [tuple(m.shape[1:3]) for m in maps] == [(64, 32), (256, 16), (512, 8), (1024, 4)]
    pyramid = FeaturePyramid([m.shape[1] for m in maps], 8)
    for changed in range(4):
        moved = [m + (stage == changed) for stage, m in enumerate(maps)]
        assert not close(pyramid(moved), pyramid(maps))


def test_a_diagnosis_map_adds_up_to_its_logit():
    head = DualTrackHead(Recipe("", pyramid="encoder", width=8), [8, 8, 8], 3).eval()
    head.hidden.bias.zero_()
    outputs = head(Features(list(torch.randn(3, 2, 8, 4, 5)), torch.empty(0)), torch.empty(0))
    assert close(outputs["class_maps"].mean(dim=(2, 3)) + head.out.bias, outputs["classes"])


def test_focal_loss_has_both_terms_and_favours_the_rare_answer():
    logits, shares = torch.tensor([math.log(3)] * 2), torch.tensor(0.2)
    assert binary_focal(logits, torch.tensor([1.0, 0]), 2, shares).tolist() == pytest.approx(
        [-2 * 0.8 * 0.25**2 * math.log(0.75), -2 * 0.2 * 0.75**2 * math.log(0.25)]
    )
    logits, classes = torch.randn(5, 3), torch.randint(3, (5,))
    plain = functional.cross_entropy(logits, classes, reduction="none")
    assert close(class_focal(logits, classes, 2), plain * (1 - torch.exp(-plain)) ** 2)


def test_label_vectors_come_from_a_text_encoder(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "irregular", "streaks", "melanoma"]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(tmp_path)
    config = BertConfig(
        vocab_size=8,
        hidden_size=12,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
    )
    BertModel(config).save_pretrained(tmp_path)
    vectors = label_vectors(
        ["irregular streaks", "melanoma", "melanoma"], str(tmp_path), "pretrained"
    )
    assert vectors.shape == (3, 12)
    assert close(vectors[1], vectors[2]) and not close(vectors[0], vectors[1])


def test_label_vectors_come_from_a_vector_file(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("3 2\nblue 4 0\nveil 0 0\nstreaks 0 2\n")
    vectors = label_vectors(["blue-whitish veil", "streaks"], str(path), "pretrained")
    assert vectors.tolist() == [[1, -1], [-1, 1]]
    with pytest.raises(InputError, match="no word of 'melanoma'"):
        label_vectors(["melanoma"], str(path), "pretrained")


@torch.enable_grad()
def test_an_int8_layer_keeps_close_to_a_float_one_forwards_and_backwards():
    torch.manual_seed(0)
    exact = torch.nn.Linear(32, 48)
    multiply_in_int8(fast := copy.deepcopy(exact))
    tokens, slope = torch.randn(4, 50, 32), torch.randn(4, 50, 48)
    results = []
    for layer in exact, fast:
        given = tokens.clone().requires_grad_()
        (output := layer(given)).backward(slope)
        results.append([output, given.grad, layer.weight.grad])
    for wanted, found in zip(*results, strict=True):
        assert 0 < (found - wanted).norm() < 0.03 * wanted.norm()
