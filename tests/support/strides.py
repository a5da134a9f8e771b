"""Where the joints of a saved GLB go in its last clip, worked out here and not by meshkiln."""

import numpy as np
from glb import Glb
from scipy.spatial.transform import Rotation, Slerp


def sample(keys, values, times, path):
    if len(keys) == 1:
        return np.tile(values, (len(times), 1))
    if path == "rotation":
        return Slerp(keys, Rotation.from_quat(values))(np.clip(times, keys[0], keys[-1])).as_quat()
    return np.stack([np.interp(times, keys, column) for column in values.T], 1)


def joint_worlds(path, times):
    """A matrix for each time, by node name. Keys must be linear."""
    glb = Glb(path)
    nodes, clip = glb.json["nodes"], glb.json["animations"][-1]
    defaults = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
    parts = [{k: np.tile(node.get(k, v), (len(times), 1)) for k, v in defaults.items()} for node in nodes]
    for channel in clip["channels"]:
        sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
        keys, values = glb.accessor(sampler["input"]).ravel(), glb.accessor(sampler["output"])
        if target["path"] in defaults:
            parts[target["node"]][target["path"]] = sample(keys.astype(float), values, times, target["path"])

    worlds = {}

    def visit(index, above):
        local, part = np.tile(np.eye(4), (len(times), 1, 1)), parts[index]
        local[:, :3, :3] = Rotation.from_quat(part["rotation"]).as_matrix() * part["scale"][:, None]
        local[:, :3, 3] = part["translation"]
        world = worlds[nodes[index].get("name")] = above @ local
        for child in nodes[index].get("children", []):
            visit(child, world)

    for root in glb.json["scenes"][0]["nodes"]:
        visit(root, np.eye(4))
    return worlds


def joint_paths(path, times):
    return {name: world[:, :3, 3] for name, world in joint_worlds(path, times).items()}


def speeds(points, times, ground=(0, 0, 0)):
    """Over the ground and along it, from each time to the next."""
    return np.linalg.norm((np.diff(points, axis=0) / np.diff(times)[:, None] - ground)[:, ::2], axis=1)
