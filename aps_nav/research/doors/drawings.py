"""Turns a blueprint into the grid that a draughtsman or a robot's laser would make of it."""

import cv2
import numpy as np

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.research.doors.blueprints import Blueprint
from aps_nav.scene.structure import AROUND, CELL

_BEAMS = 400


def warped(blueprint: Blueprint, random: np.random.Generator) -> Blueprint:
    """Often turned, and sometimes with slanted and curved walls."""
    if random.random() < 0.35:
        return blueprint
    angle = random.uniform(-np.pi, np.pi) if random.random() < 0.7 else random.normal(0, 0.03)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]], np.float32)
    height, width = blueprint.solid.shape
    knots = np.linspace(0, height, random.choice([3, 5, 9]))
    shifts = np.cumsum(random.normal(0, 0.3, len(knots)) * knots[1]) * (random.random() < 0.3)

    def forward(points: np.ndarray) -> np.ndarray:
        return (points + np.interp(points[..., 1], knots, shifts)[..., None] * (1, 0)) @ turn

    rim = forward(np.array([(x, y) for x in (0, width) for y in knots]))
    low, size = rim.min(axis=0), np.ptp(rim, axis=0).astype(int)
    source = (np.dstack(np.meshgrid(*map(np.arange, size))) + low).astype(np.float32) @ turn.T
    source[..., 0] -= np.interp(source[..., 1], knots, shifts)
    solid = cv2.remap(blueprint.solid * np.uint8(255), source, None, cv2.INTER_LINEAR, borderValue=(255,))
    return Blueprint((solid > 80).view(np.uint8), forward(blueprint.doors) - low)


def drawn(blueprint: Blueprint) -> Grid:
    """The whole plan, in black and white."""
    return Grid(np.where(blueprint.solid, np.int8(OCCUPIED), np.int8(FREE)), CELL, (0.0, 0.0))


def scanned(blueprint: Blueprint, random: np.random.Generator) -> Grid:
    """What a noisy laser sees from many spots, which may all lie in one part of the building."""
    solid = blueprint.solid
    spots = np.argwhere(cv2.erode(1 - solid, AROUND, iterations=5))[:, ::-1]
    spots = spots[random.integers(len(spots), size=len(spots) // int(random.integers(400, 1100)) + 3)]
    if random.random() < 0.2:
        spots = spots[np.argsort(np.linalg.norm(spots - spots[0], axis=1))[: len(spots) // 2]]
    steps = np.arange(1, random.integers(70, 160), dtype=np.float32)
    noise, blocked = (
        random.triangular(0.1, 0.2, 1.1),
        cv2.dilate(solid, np.ones((2, 1), np.uint8)),
    )  # no beam slips through
    passes, hits = np.zeros((2, *solid.shape), np.int16)
    for spot in spots:
        yaws = np.linspace(0, 2 * np.pi, _BEAMS, endpoint=False) + random.random()
        beams = np.column_stack([np.cos(yaws), np.sin(yaws)]).astype(np.float32)
        x, y = (np.outer(beams[:, axis], steps) + np.float32(spot[axis]) for axis in (0, 1))
        met = cv2.remap(blocked, x, y, cv2.INTER_NEAREST, borderValue=(1,))
        echoes = met.any(axis=1)
        ranges = np.where(echoes, steps[met.argmax(axis=1)], steps[-1]) + random.normal(0, noise, _BEAMS)
        ends = np.rint(spot + random.normal(0, noise, 2) + beams * ranges[:, None]).astype(np.int32)
        ends = ends.clip(0, np.array(solid.shape[::-1], np.int32) - 1)
        passes += cv2.fillPoly(np.zeros_like(solid), [ends], (1,))
        hits[ends[echoes, 1], ends[echoes, 0]] += 1
    unseen = UNKNOWN if random.random() < 0.65 else OCCUPIED
    cells = np.select([hits * random.integers(3, 9) > passes, passes > 0], [OCCUPIED, FREE], unseen)
    return Grid(cells.astype(np.int8), CELL, (0.0, 0.0))
