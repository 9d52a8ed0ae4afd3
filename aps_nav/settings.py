"""The library's defaults, which the table of launch arguments reads."""

from typing import Literal, get_args

ADAPT_STEPS = 30
MAX_MOVES = 100  # a route of 30 steps, with room to go wrong and come back
PATIENCE = 60.0  # seconds for which a blocked way is waited for
ROBOT_RADIUS = 0.18  # metres

PlannerName = Literal["route", "greedy", "learch"]  # the first of each is the default
ExplorerName = Literal["frontier", "aps"]
PrecisionName = Literal["auto", "fast", "exact"]
PRECISIONS: tuple[PrecisionName, ...] = get_args(PrecisionName)
PLANNERS: tuple[PlannerName, ...] = get_args(PlannerName)
EXPLORERS: tuple[ExplorerName, ...] = get_args(ExplorerName)
