"""What a recipe and its training cases decide about a network, and the network itself."""

from dataclasses import asdict, dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import torch
from torch import Tensor

from dermdesk.checklist.criteria import label_name
from dermdesk.datasets.case import Case
from dermdesk.errors import InputError
from training.labels import LabelSpace, label_space
from training.networks.embeddings import label_vectors
from training.networks.encoders import Encoder
from training.networks.graph import conditional_probabilities, label_graph
from training.networks.network import Network
from training.networks.pretrained import Weights, build_encoder
from training.recipe import Recipe
from training.run import Run


@dataclass(frozen=True)
class Design:
    recipe: Recipe
    space: LabelSpace
    # P(column | row) over the space's nodes, in the training split.
    conditional: list[list[float]]

    @staticmethod
    def plan(recipe: Recipe, cases: list[Case]) -> Design:
        train = [case for case in cases if case.split == "train"]
        space = label_space(recipe, train)
        labelled = [case for case in train if space.labelled(case)]
        matrix = conditional_probabilities(labelled, space.nodes).tolist() if labelled else []
        return Design(recipe, space, matrix)

    @staticmethod
    def of(run: Run) -> Design:
        saved = run.read("design")
        space = LabelSpace(**{key: tuple(value) for key, value in saved["space"].items()})
        return Design(run.recipe, space, saved["conditional"])

    def save(self, run: Run) -> None:
        run.write("design", {"space": asdict(self.space), "conditional": self.conditional})

    @property
    def outputs(self) -> tuple:
        """Equal for two networks that answer the same questions."""
        return set(self.recipe.heads), self.recipe.clinical, self.space.labels, self.space.classes

    def check_other_runs(self) -> None:
        recipe = self.recipe
        for role, folder in ("partner", recipe.partner), ("teacher", recipe.teacher):
            if folder and Design.of(Run(Path(folder))).outputs != self.outputs:
                raise InputError(
                    f"The run in {folder} cannot be a {role}. Both need the same heads, labels, "
                    "classes and 'clinical' setting."
                )
        if recipe.partner and recipe.clinical == "separate":
            raise InputError(
                f"The run in {recipe.partner} cannot be a partner while 'clinical' is \"separate\"."
            )

    @property
    def graph(self) -> nx.DiGraph:
        nodes, recipe = self.space.nodes, self.recipe
        matrix = np.reshape(self.conditional, (len(nodes), len(nodes)))
        return label_graph(matrix, nodes, recipe.graph_alpha, recipe.graph_beta)

    def vectors(self, weights: Weights) -> Tensor:
        names = [label_name(node) for node in self.space.nodes]
        return (
            label_vectors(names, self.recipe.label_embedding, weights) if names else torch.empty(0)
        )

    def network(self, encoder: Encoder, vectors: Tensor) -> Network:
        torch.manual_seed(self.recipe.seed)
        return Network(self.recipe, self.space, encoder, vectors, self.graph)


def untrained_network(design: Design) -> Network:
    recipe = design.recipe
    weights: Weights = "trial" if recipe.max_steps else "pretrained"
    torch.manual_seed(recipe.seed)
    encoder = build_encoder(recipe, "random" if recipe.start_from else weights)
    network = design.network(encoder, design.vectors(weights))
    if recipe.start_from:
        earlier, own = Run(Path(recipe.start_from)).load("best"), network.state_dict()
        fitting = {k: v for k, v in earlier.items() if k in own and own[k].shape == v.shape}
        if any(key.startswith("encoder.") and key not in fitting for key in own):
            raise InputError(f"The run in {recipe.start_from} has another encoder.")
        network.load_state_dict(fitting, strict=False)
    return network


def trained_network(run: Run) -> Network:
    design, state = Design.of(run), run.load("best")
    vectors = state.get("heads.checklist.vectors", torch.empty(0))
    network = design.network(build_encoder(design.recipe, "random"), vectors)
    network.load_state_dict(state)
    return network.eval()
