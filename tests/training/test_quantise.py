import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from dermdesk.inference.bundle import ENCODER_WEIGHTS
from dermdesk.inference.runtime import Graph
from training.onnx_files import save_sharing_weights
from training.quantise import balanced, levelled, quantised, rounded_weights


def lopsided(random):
    """One linear layer, whose first input channel is a thousand times the others."""
    gains = np.r_[1000, np.ones(15)].astype(np.float32)
    weights = random.normal(size=(16, 8)).astype(np.float32) / gains[:, None]
    graph = helper.make_graph(
        [
            helper.make_node("Mul", ["photo", "gains"], ["wide"]),
            helper.make_node("MatMul", ["wide", "weights"], ["out"]),
        ],
        "layer",
        [helper.make_tensor_value_info("photo", TensorProto.FLOAT, [1, 20, 16])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, 20, 8])],
        [numpy_helper.from_array(gains, "gains"), numpy_helper.from_array(weights, "weights")],
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])


def run(model, photo):
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    return session.run(None, {"photo": photo[None]})[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_huge_channel_does_not_drown_the_others(seed):
    random = np.random.default_rng(seed)
    model, (photo, *samples) = lopsided(random), random.normal(size=(5, 20, 16)).astype(np.float32)
    exact = run(model, photo)
    assert run(balanced(model, samples), photo) == pytest.approx(exact, abs=1e-4)
    for graph in quantised(model, samples):
        assert (run(graph, photo) - exact).std() < 0.05 * exact.std()


@pytest.mark.parametrize("seed", range(5))
def test_a_huge_token_does_not_drown_the_others_and_a_silent_one_stays_silent(seed):
    random = np.random.default_rng(seed)
    model, (photo, *samples) = lopsided(random), random.normal(size=(5, 20, 16)).astype(np.float32)
    photo[:2] *= np.array([[500], [0]], np.float32)
    exact = run(model, photo)
    assert run(levelled(model), photo) == pytest.approx(exact, rel=1e-3, abs=1e-4)
    found = run(quantised(model, samples)[1], photo)
    assert (found - exact)[0, 2:].std() < 0.05 * exact[0, 2:].std()
    assert not found[0, 1].any()


def test_both_graphs_read_one_copy_of_the_weights(tmp_path):
    random = np.random.default_rng(0)
    photo, *samples = random.normal(size=(5, 20, 16)).astype(np.float32)
    graphs = dict(zip("ab", quantised(lopsided(random), samples), strict=True))
    expected = {name: run(graph, photo)[0] for name, graph in graphs.items()}
    (folder := tmp_path / "Клиника 1").mkdir()
    save_sharing_weights(graphs, folder)
    assert (folder / ENCODER_WEIGHTS).stat().st_size == 16 * 8
    for name, wanted in expected.items():
        assert Graph(folder / name).run({"photo": photo})["out"] == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(5))
def test_no_two_neighbouring_products_overflow_sixteen_bits(seed):
    random = np.random.default_rng(seed)
    weights = random.standard_t(3, (64 + seed, 40)).astype(np.float32)
    weights[:, 0], weights[:, 1] = 0, 1
    levels, scales = rounded_weights(weights)
    assert (np.abs(levels * scales - weights) <= 0.501 * scales).all()
    pairs = levels[:64].astype(int).reshape(-1, 2, 40)
    assert 255 * max(pairs.clip(min=0).sum(1).max(), -pairs.clip(max=0).sum(1).min()) < 2**15
