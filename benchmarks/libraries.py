"""Stored forms rebuilt as their libraries' own models, and as ONNX, to time against."""

import json
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree._tree import NODE_DTYPE, Tree
from xgboost import XGBRegressor

from hhscreen import GPRNNRegressor
from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.trees import LEAF, Nodes, Trees
from hhscreen.techniques.gprnn._kernel import UnitKernel
from hhscreen.techniques.gprnn._regressor import REACH
from hhscreen.techniques.neural_network import build

Predict = Callable[[np.ndarray], np.ndarray]


def library_predict(model: FoldModel) -> Predict:
    """The `predict` of the estimator that trained it. SISSO's estimator calls the form's own."""
    rebuilds = {"random_forest": _forest, "xgboost": _booster, "neural_network": _keras, "gprnn": _gprnn}
    rebuild = rebuilds.get(model.technique)
    return rebuild(model.form, len(model.features)) if rebuild else model.form.predict


def onnx_predict(model: FoldModel) -> Predict:
    import onnxruntime
    from onnx import TensorProto, helper

    trees = model.form
    tree = np.searchsorted(trees.roots, np.arange(len(trees.feature)), side="right") - 1
    start, is_leaf = trees.roots[tree], trees.feature == LEAF
    ids = np.arange(len(tree)) - start
    arrays = {
        "nodes_treeids": tree,
        "nodes_nodeids": ids,
        "nodes_featureids": trees.feature.clip(0),
        "nodes_values": trees.value,
        "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_LEQ"),
        "nodes_truenodeids": (trees.left - start) * ~is_leaf,
        "nodes_falsenodeids": (trees.right - start) * ~is_leaf,
        "target_treeids": tree[is_leaf],
        "target_nodeids": ids[is_leaf],
        "target_ids": 0 * ids[is_leaf],
        "target_weights": trees.value[is_leaf],
    }
    attributes = {name: values.tolist() for name, values in arrays.items()} | {
        "n_targets": 1,
        "base_values": [trees.offset],
    }
    node = helper.make_node("TreeEnsembleRegressor", ["X"], ["y"], domain="ai.onnx.ml", **attributes)
    X, y = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, [None, w])
        for n, w in (("X", len(model.features)), ("y", 1))
    )
    graph = helper.make_model(
        helper.make_graph([node], "trees", [X], [y]), opset_imports=[helper.make_opsetid("ai.onnx.ml", 3)], ir_version=9
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
    return lambda rows: session.run(None, {"X": rows.astype(np.float32)})[0][:, 0]


def _each_tree(trees: Trees) -> list[Nodes]:
    parts = []
    for start, end in pairwise([*trees.roots, len(trees.feature)]):
        feature, value = trees.feature[start:end], trees.value[start:end]
        left, right = (np.where(feature == LEAF, -1, child[start:end] - start) for child in (trees.left, trees.right))
        parts.append(Nodes(feature.clip(0), value, value, left, right))
    return parts


def _forest(trees: Trees, columns: int) -> Predict:
    forest = RandomForestRegressor(len(trees.roots)).fit(np.zeros((2, columns)), [0, 1])
    for estimator, tree in zip(forest.estimators_, _each_tree(trees), strict=True):
        nodes = np.zeros(len(tree.left), NODE_DTYPE)
        nodes["left_child"], nodes["right_child"], nodes["feature"], nodes["threshold"] = (
            tree.left,
            tree.right,
            tree.feature,
            tree.threshold,
        )
        values = (tree.leaf.astype(float) * len(trees.roots)).reshape(-1, 1, 1)
        estimator.tree_ = Tree(columns, np.ones(1, np.intp), 1)
        estimator.tree_.__setstate__({"max_depth": 64, "node_count": len(nodes), "nodes": nodes, "values": values})
    return forest.predict


def _booster(trees: Trees, columns: int) -> Predict:
    model = XGBRegressor(n_estimators=len(trees.roots), base_score=trees.offset, n_jobs=1).fit(
        np.zeros((2, columns)), [0, 1]
    )
    document = json.loads(model.get_booster().save_raw("json"))
    for stored, tree in zip(document["learner"]["gradient_booster"]["model"]["trees"], _each_tree(trees), strict=True):
        size, splits = len(tree.left), np.flatnonzero(tree.left >= 0)
        parents = np.full(size, 2**31 - 1)
        parents[tree.left[splits]] = parents[tree.right[splits]] = splits
        conditions = np.where(tree.left < 0, tree.leaf, np.nextafter(tree.threshold, np.float32(np.inf)))
        arrays = {
            "left_children": tree.left,
            "right_children": tree.right,
            "parents": parents,
            "split_indices": tree.feature,
            "split_conditions": conditions,
        }
        stored |= {name: values.tolist() for name, values in arrays.items()}
        stored |= dict.fromkeys(("base_weights", "loss_changes", "sum_hessian"), [0.0] * size) | dict.fromkeys(
            ("default_left", "split_type"), [0] * size
        )
        stored["tree_param"]["num_nodes"] = str(size)
    model.load_model(bytearray(json.dumps(document).encode()))
    return model.predict


def _keras(network, columns: int) -> Predict:
    model = build(columns, len(network.output))
    model.set_weights([network.weights, network.biases, network.output[:, None], np.array([network.offset])])
    return lambda rows: model.predict(rows, batch_size=len(rows), verbose=0)[:, 0]


def _gprnn(curves, columns: int) -> Predict:
    """The tables do not record their length scale, so take the one whose kernels reproduce them best."""

    def fitted(scale):
        grid, kernel = np.linspace(-REACH * scale, 1 + REACH * scale, curves.tables.shape[1]), UnitKernel(scale)
        amplitudes = np.linalg.lstsq(kernel.at_nodes(grid), curves.tables.T, rcond=1e-8)[0]
        return np.abs(kernel.at_nodes(grid) @ amplitudes - curves.tables.T).max(), grid, kernel, amplitudes.T

    _, grid, kernel, amplitudes = min(map(fitted, np.geomspace(0.1, 0.6, 120)), key=lambda fit: fit[0])
    model, step = GPRNNRegressor(length_scale=kernel.length_scale), grid[1] - grid[0]
    model._kernel, model._amplitudes, model.intercept_, model.n_features_in_ = (
        kernel,
        amplitudes,
        curves.offset,
        columns,
    )
    model.weights_, model.biases_ = curves.weights * step, curves.biases * step + grid[0]
    return model.predict
