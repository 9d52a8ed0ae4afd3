"""python -m aps_nav.research.doors [--maps N] [--out FILE]"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

from aps_nav.research.doors.examples import FIRST_SEED, examples_of
from aps_nav.scene.door_model import WEIGHTS
from aps_nav.scene.gap_features import mirrors

MAPS, EPOCHS, BATCH, HIDDEN = 1400, 16, 512, (128, 64, 32)


def fit(features: np.ndarray, is_door: np.ndarray, epochs: int = EPOCHS) -> dict[str, torch.Tensor]:
    """The weights of a perceptron, which sees each batch in one of its mirror images."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    inputs, targets = torch.from_numpy(features), torch.from_numpy(is_door).float()
    first, *rest = map(nn.Linear, (inputs.shape[1], *HIDDEN), (*HIDDEN, 1))
    layers = nn.ModuleList([first, *rest])
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * -(-len(inputs) // BATCH))
    orders = [torch.from_numpy(order) for order in mirrors()]
    for epoch in range(epochs):
        losses: list[float] = []
        for batch in torch.randperm(len(inputs)).split(BATCH):
            mirror = orders[(len(losses) + epoch) % len(orders)]
            values = nn.functional.linear(inputs[batch].float(), first.weight.index_select(1, mirror), first.bias)
            for layer in rest:
                values = layer(values.relu())
            loss = nn.functional.binary_cross_entropy_with_logits(values[:, 0], targets[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)
    return {name: values.half() for name, values in layers.state_dict().items()}


def main() -> None:
    """Generate maps, and write the weights that their gaps teach."""
    parser = argparse.ArgumentParser(description="Train the model that tells doors from other gaps.")
    parser.add_argument("--maps", type=int, default=MAPS)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    examples = map(examples_of, range(FIRST_SEED, FIRST_SEED + arguments.maps))
    features, is_door = map(np.concatenate, zip(*examples, strict=True))
    print(f"{len(is_door)} gaps, of which {is_door.sum()} are doors")
    save_file(fit(features, is_door), arguments.out)


if __name__ == "__main__":
    main()
