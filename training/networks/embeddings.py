"""A vector for each label's name. They are the same for every case, so no answer goes in."""

from pathlib import Path

import torch
from torch import Tensor

from dermdesk.errors import InputError
from training.networks.pretrained import Weights, download

_BERT_SIZE = 768


def label_vectors(names: list[str], embedding: str, weights: Weights) -> Tensor:
    """[names, size], centred and of unit spread: BERT's raw vectors are nearly parallel."""
    if embedding == "one-hot":
        vectors = torch.eye(len(names))
    elif Path(embedding).is_file():
        vectors = _word_vectors(names, Path(embedding))
    else:
        vectors = download(
            lambda real: _bert(names, embedding) if real else torch.randn(len(names), _BERT_SIZE),
            embedding,
            "--set label_embedding=NAME for another text encoder, a local folder or a vector file",
            weights,
        )
    centred = vectors - vectors.mean(dim=0) if len(names) > 1 else vectors
    return centred / centred.std(dim=1, keepdim=True, correction=0).clamp(min=1e-6)


def _bert(names: list[str], model: str) -> Tensor:
    from transformers import AutoModel, AutoTokenizer

    words = AutoTokenizer.from_pretrained(model)(names, padding=True, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(model).eval()(**words).last_hidden_state
    used = words["attention_mask"][..., None]
    return (states * used).sum(dim=1) / used.sum(dim=1)


def _word_vectors(names: list[str], path: Path) -> Tensor:
    """The mean of each name's words, from a text file as GloVe, word2vec and fastText write."""
    words = [name.replace("-", " ").split() for name in names]
    wanted, found = {word for name in words for word in name}, {}
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            word, _, numbers = line.partition(" ")
            if word in wanted:
                found[word] = torch.tensor([float(number) for number in numbers.split()])
    vectors = []
    for name, own in zip(names, words, strict=True):
        if not (known := [found[word] for word in own if word in found]):
            raise InputError(f"{path.name} has a vector for no word of '{name}'.")
        vectors.append(torch.stack(known).mean(dim=0))
    return torch.stack(vectors)
