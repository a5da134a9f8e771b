"""Reads a material's nodes as far as glTF can follow: each input as a product of a constant, an image, and
attributes of the mesh or the object's colour."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

OBJECT_COLOR = "\0object"  # in place of an attribute's name; "" is the mesh's own choice of colours


@dataclass
class Product:
    factor: Any = field(default_factory=lambda: np.ones(3))
    image: Any = None
    # Each is a name, and whether its alpha is meant.
    attributes: tuple[tuple[str, bool], ...] = ()

    def __mul__(self, other: Product) -> Product:
        return Product(
            self.factor * other.factor, self.image or other.image, self.attributes + other.attributes
        )


def constant(value: Any) -> Product:
    return Product(np.resize(np.array(value, float), 3))


@dataclass
class Shading:
    color: Product
    alpha: Product = field(default_factory=Product)
    emission: Product = field(default_factory=lambda: constant(0))
    roughness: float = 0.5
    metallic: float = 0
    normal_image: Any = None
    cutoff: float | None = None
    only_emits: bool = False


def source_of(socket: Any) -> tuple[Any, Any]:
    """The node and output that feed an input, past any reroutes."""
    for link in socket.links:
        if link.from_node.type == "REROUTE":
            return source_of(link.from_node.inputs[0])
        if not link.is_muted and not link.from_node.mute:
            return link.from_node, link.from_socket
    return None, None


def type_of(socket: Any) -> str | None:
    node, _ = source_of(socket)
    return node.type if node else None


class Reader:
    """`lose` is told the name of each node that cannot be followed."""

    def __init__(self, lose: Callable[[str], None]) -> None:
        self.lose = lose
        self.cutoff: float | None = None

    def product(self, socket: Any) -> Product:
        node, output = source_of(socket)
        if not node:
            return constant(socket.default_value)
        is_alpha = output.name == "Alpha"
        inputs = [each for each in node.inputs if each.enabled]
        if node.type in ("RGB", "VALUE"):
            return constant(output.default_value)
        if node.type == "TEX_IMAGE" and node.image:
            placing, placing_output = source_of(inputs[0])
            if placing and placing_output.name != "UV":
                self.lose(placing.name)
            return Product(image=node.image.original)
        if node.type == "VERTEX_COLOR":
            return Product(attributes=((node.layer_name, is_alpha),))
        if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
            return Product(attributes=((node.attribute_name, is_alpha),))
        if node.type == "OBJECT_INFO" and output.name in ("Color", "Alpha"):
            return Product(attributes=((OBJECT_COLOR, is_alpha),))
        if node.type == "MATH" and node.operation in ("ROUND", "GREATER_THAN") and socket.name == "Alpha":
            self.cutoff = 0.5 if node.operation == "ROUND" else inputs[1].default_value
            return self.product(inputs[0])
        if multiplies(node, inputs):
            left, right = map(self.product, inputs[-2:])
            if left.image and right.image and left.image != right.image:
                self.lose(node.name)
            return left * right
        self.lose(node.name)
        return constant(socket.default_value)

    def number(self, socket: Any) -> float:
        found = self.product(socket)
        if found.image or found.attributes:
            self.lose(source_of(socket)[0].name)
            return float(socket.default_value)
        return float(found.factor[0])

    def normal_image(self, socket: Any) -> Any:
        node, _ = source_of(socket)
        if node and node.type == "NORMAL_MAP" and node.space == "TANGENT":
            return self.product(node.inputs["Color"]).image
        if node:
            self.lose(node.name)
        return None

    def principled(self, node: Any) -> Shading:
        inputs = node.inputs
        glow = inputs.get("Emission Color") or inputs["Emission"]  # renamed in Blender 4.0
        alpha = self.product(inputs["Alpha"])
        return Shading(
            color=self.product(inputs["Base Color"]),
            alpha=alpha,
            emission=self.product(glow) * self.product(inputs["Emission Strength"]),
            roughness=self.number(inputs["Roughness"]),
            metallic=self.number(inputs["Metallic"]),
            normal_image=self.normal_image(inputs["Normal"]),
            cutoff=self.cutoff,
        )

    def faded(self, node: Any) -> Shading | None:
        """A Mix Shader of a Transparent BSDF and another."""
        factor, first, second = node.inputs
        clear_first = type_of(first) == "BSDF_TRANSPARENT"
        shading = self.shader(second if clear_first else first)
        if shading:
            shading.alpha *= self.product(factor) if clear_first else constant(1 - self.number(factor))
        return shading

    def shader(self, socket: Any) -> Shading | None:
        node, _ = source_of(socket)
        if not node:
            return None
        if node.type == "BSDF_PRINCIPLED":
            return self.principled(node)
        if node.type == "BSDF_DIFFUSE":
            return Shading(self.product(node.inputs["Color"]), roughness=1)
        if node.type == "EMISSION":
            glow = self.product(node.inputs["Color"]) * self.product(node.inputs["Strength"])
            return Shading(constant(0), emission=glow, roughness=1, only_emits=True)
        if node.type == "MIX_SHADER" and "BSDF_TRANSPARENT" in map(type_of, node.inputs):
            return self.faded(node)
        self.lose(node.name)
        return None


def multiplies(node: Any, inputs: list[Any]) -> bool:
    if node.type == "MATH":
        return bool(node.operation == "MULTIPLY")
    mixes_colors = node.type == "MIX_RGB" or (node.type == "MIX" and node.data_type == "RGBA")
    is_whole = mixes_colors and not inputs[0].is_linked and inputs[0].default_value == 1
    return bool(is_whole and node.blend_type == "MULTIPLY")


def read_shading(material: Any, lose: Callable[[str], None]) -> Shading:
    """What the nodes give; failing that, any Principled BSDF among them, or the viewport's colour."""
    tree = material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None
    reader, shading = Reader(lose), None
    if tree:
        output = tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")
        shading = reader.shader(output.inputs["Surface"]) if output else None
        stand_in = next((node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
        if stand_in and not shading:
            shading = reader.principled(stand_in)
    if not shading:
        shading = Shading(constant(material.diffuse_color), constant(material.diffuse_color[3]))
        shading.roughness, shading.metallic = material.roughness, material.metallic
    if bpy.app.version < (4, 2) and material.blend_method == "CLIP":
        shading.cutoff = material.alpha_threshold
    return shading
