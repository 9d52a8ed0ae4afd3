"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aps_nav.settings import ExplorerName, PlannerName, PrecisionName
from aps_nav.stack.arguments import ARGUMENTS

MAX_SEED = 2**31 - 1

Data = Annotated[Path, Option(metavar="DIR", help="An R2R folder, with connectivity/ and any observations_list/.")]
Episodes = Annotated[Path, Option(metavar="FILE", help="An R2R or REVERIE episode file.")]
Results = Annotated[Path, Option(metavar="FILE", help="Where to write the results, in the leaderboard's format.")]
Weights = Annotated[Path | None, Option(metavar="DIR", help="Weights from `aps-nav train`; else the shipped ones.")]
Planner = Annotated[PlannerName, Option(help="The best for each instruction, one move at a time, or clause by clause.")]
Explorer = Annotated[ExplorerName, Option(help="What steers the exploring robot.")]
Seed = Annotated[int, Option(min=0, max=MAX_SEED, help="Seeds where the robot starts, and its adaptation.")]
AdaptSteps = Annotated[int, Option(min=0, metavar="N", help="Batches of adaptation; 0 skips it.")]
Source = Annotated[
    str, Option(help="What the robot sees: auto, skybox, mattersim, features, captions, camera-grade or none.")
]
Images = Annotated[Path | None, Option(metavar="DIR", help="The folder of <scan>/matterport_skybox_images/.")]
Features = Annotated[Path | None, Option(metavar="PATH", help="The R2R feature TSV, or a feature store.")]
Backbone = Annotated[str, Option(metavar="NAME", help="For images: a timm ResNet, or local weights; else ResNet-152.")]
LandmarkSources = Annotated[
    str, Option(metavar="LIST", help="auto, or any of resnet, siglip[=MODEL] and detr[=MODEL], with commas.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[PrecisionName, Option(help=ARGUMENTS["precision"].description)]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
LaunchArguments = Annotated[list[str] | None, Argument(metavar="[NAME:=VALUE]...")]
Namespace = Annotated[str, Option(metavar="NAME", help="The stack's ROS namespace.")]
