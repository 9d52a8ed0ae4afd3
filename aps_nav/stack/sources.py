"""Choosing what a Matterport building shows to the robot."""

from aps_nav.errors import ApsError

CAMERAS = ("skybox", "mattersim")
SOURCES = ("auto", *CAMERAS, "features", "captions", "camera-grade", "none")


def choose_source(source: str, has_images: bool, has_features: bool) -> str:
    """Resolve "auto" by what the user has, and refuse a source whose files were not named."""
    if source not in SOURCES:
        raise ApsError(f"unknown source {source!r}; choose from {', '.join(SOURCES)}")
    if source == "auto":
        if has_images and has_features:
            raise ApsError("both images and features are given; name the one to use with `source`")
        return "skybox" if has_images else "features" if has_features else "captions"
    if source in CAMERAS and not has_images:
        raise ApsError(f"the source {source} needs `images`, the folder of Matterport scans")
    if source == "features" and not has_features:
        raise ApsError("the source features needs `features`, a feature TSV or store")
    return source
