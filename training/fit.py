"""The training loop."""

import copy
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from dermdesk.datasets.case import Case
from dermdesk.errors import InputError
from training.acceleration import accelerate
from training.hardware import Hardware
from training.labels import LabelSpace
from training.losses import taught_loss, total_loss
from training.networks.network import Network
from training.optimizer import build_optimizer, set_rates
from training.photos import Batch, targets
from training.recipe import Recipe
from training.run import Run
from training.sampling import class_log_priors, sampling_weights, schedule, subset
from training.teacher import Teacher, blended
from training.validation import mean_aucs, predict

_CHECKPOINT_SECONDS = 180
_TRIAL_CASES = 16


@dataclass
class _State:
    step: int = 0
    losses: list[float] = field(default_factory=list)
    curves: list[dict[str, Any]] = field(default_factory=list)

    @property
    def epochs_since_best(self) -> int:
        scores = [epoch["score"] for epoch in self.curves]
        return len(scores) - 1 - int(np.argmax(scores)) if scores else 0


class Trainer:
    """Fits `network` on the training cases. A run that was killed goes on from its checkpoint."""

    def __init__(
        self,
        recipe: Recipe,
        space: LabelSpace,
        cases: list[Case],
        dataset: Dataset[Batch],
        network: Network,
        hardware: Hardware,
        teacher: Teacher | None = None,
    ) -> None:
        self.recipe, self.cases, self.dataset, self.hardware = recipe, cases, dataset, hardware
        self.train = np.flatnonzero([case.split == "train" for case in cases])
        most = _TRIAL_CASES if recipe.max_steps else recipe.validation_cases
        scored = {id(case) for case in subset(cases, "validation", most)}
        self.validation = [index for index, case in enumerate(cases) if id(case) in scored]
        if not len(self.train) or not self.validation:
            raise InputError("There are too few patients to set some aside for validation.")
        train_cases = [cases[index] for index in self.train]
        self.weights = sampling_weights(recipe, space, train_cases)
        self.priors = class_log_priors(space, train_cases, self.weights)
        labels = torch.stack([targets(case, space)["labels"] for case in train_cases])
        self.label_shares = labels.nanmean(0).nan_to_num(0.5).to(hardware.device)

        self.network = network.to(hardware.device)
        self.teacher = teacher.to(hardware.device) if teacher else None
        self.average = copy.deepcopy(network) if recipe.average_steps > 1 else network
        self.optimizer = build_optimizer(network, recipe)
        self.scaler = torch.GradScaler(
            hardware.device.type, enabled=hardware.precision == torch.float16
        )
        self.epoch_steps = max(1, (recipe.epoch_samples or len(self.train)) // recipe.batch_size)
        self.steps = min(recipe.epochs * self.epoch_steps, recipe.max_steps or 2**62)
        self.state = _State()

    def fit(self, run: Run | None) -> Network:
        """The network as it was at its best validation score. With no `run`, nothing is written."""
        recipe, hardware, best = self.recipe, self.hardware, self.average.state_dict()
        if run and (run.folder / "last.pt").exists():
            self._restore(run.load("last"))
            best = run.load("best") if self.state.curves else best
        state, writer = self.state, run if hardware.rank == 0 else None
        model = self._runnable()
        saved = time.monotonic()
        with tqdm(total=self.steps, initial=state.step, unit="step", disable=not writer) as bar:
            for batch in self._batches():
                if state.epochs_since_best >= recipe.patience:
                    break
                self._step(model, batch)
                bar.update()
                epoch_over = state.step % self.epoch_steps == 0 or state.step == self.steps
                if epoch_over:
                    self._validate()
                    bar.set_postfix(validation=state.curves[-1]["score"])
                    if state.epochs_since_best == 0:
                        best = copy.deepcopy(self.average.state_dict())
                        if writer:
                            writer.save("best", best)
                if writer and (epoch_over or time.monotonic() > saved + _CHECKPOINT_SECONDS):
                    writer.write("curves", state.curves)
                    writer.save("last", self._checkpoint())
                    saved = time.monotonic()
        self.average.load_state_dict(best)
        return self.average

    def _runnable(self) -> nn.Module:
        for network in (self.network, *(self.teacher.networks if self.teacher else ())):
            accelerate(network, self.hardware, self.recipe.compile)
        if self.hardware.processes == 1:
            return self.network
        # A batch with no clinical photo leaves that branch without gradients.
        return DistributedDataParallel(
            self.network, find_unused_parameters=True, gradient_as_bucket_view=True
        )

    def _batches(self) -> DataLoader[Batch]:
        """This process's share of each step that is left."""
        size, hardware = self.recipe.batch_size, self.hardware
        order = self.train[schedule(self.weights, self.steps * size, self.recipe.seed)].tolist()
        steps = [
            [
                (order[draw], draw)
                for draw in range(start + hardware.rank, start + size, hardware.processes)
            ]
            for start in range(self.state.step * size, self.steps * size, size)
        ]
        return DataLoader(
            self.dataset,
            batch_sampler=steps,
            num_workers=hardware.loaders,
            pin_memory=bool(hardware.loaders),
        )

    def _step(self, model: nn.Module, batch: Batch) -> None:
        recipe, state = self.recipe, self.state
        # Dropout depends on the step alone, so a resumed run ends as an unbroken one does.
        torch.manual_seed(hash((recipe.seed, state.step, self.hardware.rank)) % 2**32)
        priors = [self.priors[self.cases[index].source] for index in batch["index"].tolist()]
        batch["log_prior"] = torch.tensor(np.stack(priors))
        batch = {
            key: value.to(self.hardware.device, non_blocking=True) for key, value in batch.items()
        }
        set_rates(self.optimizer, recipe, state.step, self.steps)
        self.network.train()
        batch = blended(batch) if self.teacher else batch
        with self.hardware.autocast():
            with torch.no_grad():
                taught = self.teacher(batch) if self.teacher else None
            outputs = model(batch)
        loss = total_loss(outputs, batch, recipe.focal_gamma, self.label_shares)
        if taught:
            loss = loss + taught_loss(outputs, taught, batch)
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        state.step += 1
        state.losses.append(loss.item())
        if self.average is not self.network:
            share = 1 / min(recipe.average_steps, 1 + state.step / 10)
            kept, latest = (
                [values for values in own.state_dict().values() if values.is_floating_point()]
                for own in (self.average, self.network)
            )
            get_ema_multi_avg_fn(1 - share)(kept, latest, None)

    def _validate(self) -> None:
        results = predict(self.average, self.dataset, self.validation, self.hardware)
        areas, state = mean_aucs(results, self.cases), self.state
        score = float(np.mean(list(areas.values()) or [0.5]))
        loss = float(np.mean(state.losses))
        state.curves.append({"step": state.step, "loss": loss, "score": score, "auc": areas})
        state.losses.clear()

    def _parts(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("network", "average", "optimizer", "scaler")}

    def _checkpoint(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()} | {
            "state": vars(self.state)
        }

    def _restore(self, checkpoint: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(checkpoint[name])
        self.state = _State(**checkpoint["state"])
