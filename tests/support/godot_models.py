"""Small models for the Godot tests."""

import base64

import numpy as np
from bakes import Model
from pictures import encode

QUARTER_TURN = [(0, 0, 0, 1), (0, np.sqrt(0.5), 0, np.sqrt(0.5))]


def ball(model, material=None, at=(0, 0, 0), **more):
    """Half a metre in radius. Its UVs run from -0.25 to 1.25."""
    v, u = (grid.ravel() for grid in np.mgrid[0:1:9j, 0:1:13j])
    around, down = 2 * np.pi * u, np.pi * v
    normals = np.c_[np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)]
    tangents = np.c_[np.cos(around), 0 * u, -np.sin(around), 1 + 0 * u]
    quads = [13 * row + column for row in range(8) for column in range(12)]
    triangles = [corners for i in quads for corners in ((i, i + 13, i + 1), (i + 1, i + 13, i + 14))]
    streams = {"NORMAL": normals, "TANGENT": tangents, "TEXCOORD_0": np.c_[u, v] * 1.5 - 0.25, **more}
    node = model.mesh(normals / 2, triangles, material=material, **streams)
    model.json["nodes"][node]["translation"] = at
    return node


def texture(model, texels, **sampler):
    """Its image has no name."""
    uri = "data:image/png;base64," + base64.b64encode(encode(texels)).decode()
    image = model.add("images", {"uri": uri})
    return {"index": model.add("textures", {"source": image, "sampler": model.add("samplers", sampler)})}


def material(model, name, color=(1, 1, 1, 1), image=None, **more):
    pbr = {"baseColorFactor": color, "metallicFactor": 0, **({"baseColorTexture": image} if image else {})}
    return model.add("materials", {"name": name, "pbrMetallicRoughness": pbr, **more})


def swatches(path):
    """Six balls that turn, with the material features that need shaders of their own."""
    model = Model()
    checks = np.random.default_rng(1).integers(0, 256, (4, 4, 4))
    solid = np.dstack([checks[..., :3], np.full((4, 4), 255)])
    bumps = np.dstack([64 + checks[..., :2] // 2, np.full((4, 4), 230)])
    blocky = texture(model, solid, magFilter=9728, minFilter=9728, wrapS=33071, wrapT=33071)
    materials = [
        material(model, "plain", (0.8, 0.3, 0.1, 1), emissiveFactor=[0, 0.1, 0.2]),
        material(model, "blocky", image=blocky),
        material(model, "blended", image=texture(model, solid), alphaMode="BLEND", doubleSided=True),
        material(model, "cut", image=texture(model, checks), alphaMode="MASK"),
        material(model, "bumpy", normalTexture=texture(model, bumps)),
        material(model, "painted"),
    ]
    paint = {"COLOR_0": np.tile([(1, 0.2, 0.2), (0.2, 1, 0.2), (0.2, 0.2, 1)], (39, 1))}
    nodes = [
        ball(model, each, (1.1 * (i % 3 - 1), 0.6 + 1.1 * (i // 3), 0), **(paint if i == 5 else {}))
        for i, each in enumerate(materials)
    ]
    model.clip("Turn", *((node, "rotation", (0, 1), QUARTER_TURN) for node in nodes))
    return model.save(path)


def walker(path):
    """A white Body with a white Hand. Walk travels 1 m/s along Z. In the other clips only the hand moves."""
    model = Model()
    body = ball(model, material(model, "Skin"), (0, 0.5, 0))
    hand = ball(model, material(model, "Team"), (1, 0, 0))
    model.json["nodes"][body] |= {"name": "Body", "children": [hand]}
    model.json["nodes"][hand] |= {"name": "Hand", "scale": [0.5] * 3}
    model.clip("Wave", (hand, "translation", (0, 0.35, 0.7), [(1, 0, 0), (1, 1, 0), (1, 0, 0)]))
    model.clip("Reach", (hand, "translation", (0, 1), [(1, 0, 0), (-1, 1, 0)]))
    model.clip(
        "Jump, cut: 1", (hand, "translation", (0, 0.52, 1), [(1, 0, 0), (-1, 0, 0), (-1, 0, 0)], "STEP")
    )
    model.clip("Walk", (body, "translation", (0, 1), [(0, 0.5, 0), (0, 0.5, 1)]))
    return model.save(path)


def garment(path, color=None):
    """A ball on one bone, in a texture of one colour; with no colour, the small body that wears it."""
    model = Model()
    paint = material(model, "Cloth", image=texture(model, np.tile(color, (2, 2, 1)))) if color else None
    weights = {"JOINTS_0": np.zeros((117, 4)), "WEIGHTS_0": np.tile([1, 0, 0, 0], (117, 1))}
    node, bone = ball(model, paint, **weights), model.add("nodes", {"name": "Root"})
    model.json["nodes"][node]["skin"] = model.add("skins", {"joints": [bone]})
    if not color:
        model.json["meshes"][0]["primitives"][0]["indices"] = model.accessor([50, 63, 51], 5125)
        model.slide(bone, by=(0, 0.1, 0))
    return model.save(path)


def outfits(folder):
    """The model and the flags of a bake with a red outfit and a green one."""
    red, green = garment(folder / "red.gltf", (255, 0, 0)), garment(folder / "green.gltf", (0, 255, 0))
    return [garment(folder / "body.gltf"), "--variant", f"red={red}", "--variant", f"green={green}"]
