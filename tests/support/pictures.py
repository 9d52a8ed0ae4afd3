"""Panoramas with known content, and Matterport skybox files made from them.

Nothing here calls the product. The skybox layout is stated as MatterSim states it: an OpenGL cube map.
"""

import json
import math

import cv2
import numpy as np

# Subsampled colour would bleed between the faces of a strip.
_FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)

# For each skybox file in turn, the cube-map direction of the texel at (s, t), both from -1 to 1.
_CUBE_MAP = (
    lambda s, t, one: (s, one, t),  # +y
    lambda s, t, one: (s, -t, one),  # +z
    lambda s, t, one: (one, -t, -s),  # +x
    lambda s, t, one: (-s, -t, -one),  # -z
    lambda s, t, one: (-one, -t, s),  # -x
    lambda s, t, one: (s, -one, -t),  # -y
)


def colour_of(yaw, elevation=0.0):
    """The RGB colour that `compass` has in a direction: its x, y and z, scaled to 0..255."""
    axes = np.cos(elevation) * np.cos(yaw), np.cos(elevation) * np.sin(yaw), np.sin(elevation)
    return 127.5 * (1 + np.stack(np.broadcast_arrays(*axes), axis=-1))


def compass(yaw=0.0, height=256):
    """A panorama centred on `yaw`, in which each pixel's colour names its direction in the world."""
    yaws = yaw + np.linspace(math.pi, -math.pi, 4 * height + 1)[1::2]
    elevations = np.linspace(math.pi / 2, -math.pi / 2, 2 * height + 1)[1::2]
    return colour_of(yaws, elevations[:, None]).round().astype(np.uint8)


def blotches(seed):
    """A panorama that looks different in every direction."""
    return np.random.default_rng(seed).integers(0, 256, (8, 16, 3), np.uint8).repeat(64, axis=0).repeat(64, axis=1)


def difference(first, second):
    """Absolute differences of two images, in grey levels."""
    return np.abs(np.asarray(first, np.float32) - np.asarray(second, np.float32))


def look(panorama, x, y, z):
    """The colours in world directions, of a panorama centred on yaw 0."""
    height, width = panorama.shape[:2]
    columns = width / 2 - np.arctan2(y, x) * width / math.tau - 0.5
    rows = (np.arccos(z / np.sqrt(x * x + y * y + z * z)) * height / math.pi - 0.5).clip(0, height - 1)
    return cv2.remap(panorama, np.float32(columns), np.float32(rows), cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def photograph(panorama, yaw, elevation, vfov, width, height):
    """What an upright pinhole camera sees of a panorama centred on yaw 0."""
    pixel = 2 * math.tan(vfov / 2) / height
    left, up = np.meshgrid(*(((side - 1) / 2 - np.arange(side)) * pixel for side in (width, height)))
    ahead = math.cos(elevation) - up * math.sin(elevation)
    z = math.sin(elevation) + up * math.cos(elevation)
    return look(panorama, ahead * math.cos(yaw) - left * math.sin(yaw), ahead * math.sin(yaw) + left * math.cos(yaw), z)


def write_poses(data, scan, turns):
    """A connectivity file of unconnected viewpoints. `turns` gives each camera's yaw and pitch."""
    nodes = []
    for index, (viewpoint, (yaw, pitch)) in enumerate(turns.items()):
        level = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # an optical frame that looks along +x
        pose = np.eye(4)
        pose[:3, :3] = cv2.Rodrigues(np.array([0.0, 0, yaw]))[0] @ cv2.Rodrigues(np.array([0.0, -pitch, 0]))[0] @ level
        pose[:3, 3] = index, 0, 1.5
        flags = [False] * len(turns)
        nodes.append({"image_id": viewpoint, "pose": pose.ravel().tolist(), "included": True, "unobstructed": flags})
    (data / "connectivity").mkdir(parents=True, exist_ok=True)
    (data / "connectivity" / f"{scan}_connectivity.json").write_text(json.dumps(nodes))


def write_skyboxes(data, images, scan, panorama_of, *, size=256, faces=True, strip=True, viewpoints=None):
    """Write the six faces, the strip or both, for `viewpoints` or all included ones. Returns their folder.

    `panorama_of(viewpoint)` gives an RGB equirectangular image whose centre column looks along yaw 0.
    """
    folder = images / scan / "matterport_skybox_images"
    folder.mkdir(parents=True, exist_ok=True)
    s, t = np.meshgrid(*[np.linspace(-1, 1, 2 * size + 1)[1::2]] * 2)
    for node in json.loads((data / "connectivity" / f"{scan}_connectivity.json").read_text()):
        viewpoint = node["image_id"]
        if not node["included"] or (viewpoints is not None and viewpoint not in viewpoints):
            continue
        bgr = cv2.cvtColor(panorama_of(viewpoint), cv2.COLOR_RGB2BGR)
        rotation = np.reshape(node["pose"], (4, 4))[:3, :3]
        # A cube map is left-handed: each of its axes is the reverse of the pose's.
        sides = [look(bgr, *np.tensordot(-rotation, side(s, t, np.ones_like(s)), axes=1)) for side in _CUBE_MAP]
        if faces:
            for index, side in enumerate(sides):
                cv2.imwrite(str(folder / f"{viewpoint}_skybox{index}_sami.jpg"), side, _FULL_COLOUR)
        if strip:
            cv2.imwrite(str(folder / f"{viewpoint}_skybox_small.jpg"), np.hstack(sides), _FULL_COLOUR)
    return folder
