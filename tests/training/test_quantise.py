import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from training.quantise import balanced, quantised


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
    assert (run(quantised(model, samples), photo) - exact).std() < 0.1 * exact.std()
