"""How likely each gap between walls is to be a door."""

import cv2
import numpy as np

from aps_nav.scene.structure import Structure


def door_probabilities(structure: Structure, ends: np.ndarray) -> np.ndarray:
    """(G,) for gaps with these ends (G, 2, 2). A door is narrow, and the floor widens on both sides of it."""
    clearance = cv2.distanceTransform(structure.core, cv2.DIST_L2, 3)
    span = ends[:, 1] - ends[:, 0]
    widths = np.linalg.norm(span, axis=1)
    normals = span[:, ::-1] * (1, -1) / widths[:, None]
    widening = []
    for side in (-1, 1):
        spots = ends.mean(axis=1)[:, None] + side * normals[:, None] * np.arange(4, 22, 3)[:, None]
        columns, rows = np.rint(spots).astype(int).clip(0, np.array(clearance.shape[::-1]) - 1).T
        widening.append(2 * clearance[rows, columns].max(axis=0) / widths)
    return np.where(widths * structure.grid.resolution < 1.8, 1 - 0.6 / np.min(widening, axis=0).clip(0.6), 0)
