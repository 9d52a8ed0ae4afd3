"""Downloads the default backbones, so that everything works offline afterwards. `make setup` runs it."""

from aps_nav.cli.progress import note
from aps_nav.errors import ApsError, describe
from aps_nav.perception.backbone import RESNET50, RESNET152, fetch_backbone


def main() -> None:
    """A backbone that cannot be had is no failure, since only camera images need one."""
    for name in (RESNET50, RESNET152):
        try:
            fetch_backbone(name)
        except ApsError as error:
            note(f"warning: {describe(error)}")


if __name__ == "__main__":
    main()
