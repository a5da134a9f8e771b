"""The materials that a capture meets, as a glTF file with no meshes.

glTF's materials are constant, so the colour and alpha of one that is animated go into the vertices."""

from __future__ import annotations

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .shading import Product, Shading, constant, read_shading

PLAIN = Shading(constant(0.8))
PAINTED = Shading(Product(attributes=(("", False),)), Product(attributes=(("", True),)))


@dataclass
class Material:
    name: str
    first: Shading
    now: Shading
    is_animated: bool = False
    is_two_sided: bool = True
    least_vertex_alpha: float = 1

    def is_unlit(self) -> bool:
        """Emission has no colour for each vertex, but an unlit surface looks the same."""
        return self.first.only_emits and (self.is_animated or bool(self.first.emission.attributes))

    def vertex_share(self) -> tuple[Product, Product] | None:
        """The colour and alpha that vertices must carry at this frame."""
        color, alpha = self.now.emission if self.is_unlit() else self.now.color, self.now.alpha
        if self.is_animated:
            return color, alpha
        if color.attributes or alpha.attributes:
            return Product(attributes=color.attributes), Product(attributes=alpha.attributes)
        return None


class Materials:
    def __init__(self, warnings: set[str]) -> None:
        self.warnings = warnings
        self.known: dict[Any, Material] = {}
        self.fresh: set[Any] = set()
        self.images: list[dict[str, str]] = []
        self.image_numbers: dict[Any, int | None] = {}

    def next_frame(self) -> None:
        self.fresh.clear()

    def unique(self, wanted: str) -> str:
        name = "".join(c if c.isalnum() else "_" for c in wanted)
        while any(name == material.name for material in self.known.values()):
            name += "_"
        return name

    def read(self, source: Any) -> Shading:
        def lose(node: str) -> None:
            self.warnings.add(f"The node '{node}' of the material '{source.name}' is left out")

        return read_shading(source, lose)

    def find(self, source: Any, has_colors: bool) -> Material:
        """Of an evaluated material, or of None: a mesh then shows its own colours."""
        if not source:
            name, shading = ("Painted", PAINTED) if has_colors else ("Default", PLAIN)
            if name not in self.known:
                self.known[name] = Material(self.unique(name), shading, shading)
            return self.known[name]
        key = source.original
        if key not in self.known:
            shading = self.read(source)
            is_animated = bool(key.animation_data or (key.node_tree and key.node_tree.animation_data))
            self.known[key] = Material(
                self.unique(key.name), shading, shading, is_animated, not key.use_backface_culling
            )
        material = self.known[key]
        if material.is_animated and key not in self.fresh:
            self.fresh.add(key)
            material.now = self.read(source)
            if not material.is_unlit() and any(
                material.now.emission.factor != material.first.emission.factor
            ):
                self.warnings.add(
                    f"The emission of '{key.name}' keeps its first value; an Emission shader can vary"
                )
        return material

    def copy_image(self, image: Any, folder: Path) -> int | None:
        source = Path(bpy.path.abspath(image.filepath, library=image.library))
        target = folder / f"color{len(self.images)}{source.suffix or '.png'}"
        if image.packed_file:
            target.write_bytes(image.packed_file.data)
        elif source.is_file():
            shutil.copyfile(source, target)
        else:
            self.warnings.add(f"The image '{image.name}' has no file, and is left out; save or pack it")
            return None
        if image.is_dirty:
            self.warnings.add(f"The image '{image.name}' is baked without its unsaved changes")
        self.images.append({"uri": target.name})
        return len(self.images) - 1

    def texture(self, slot: str, image: Any, folder: Path) -> dict[str, Any]:
        if image and image not in self.image_numbers:
            self.image_numbers[image] = self.copy_image(image, folder)
        number = self.image_numbers.get(image)
        return {} if number is None else {slot: {"index": number}}

    def describe(self, material: Material, folder: Path) -> dict[str, Any]:
        shading, is_unlit = material.first, material.is_unlit()
        color, alpha = shading.emission if is_unlit else shading.color, shading.alpha
        if alpha.image and alpha.image != color.image:
            self.warnings.add(
                f"The alpha of '{material.name}' is left out: it is not from the colour's image"
            )
        factor = np.ones(4) if material.is_animated else np.clip([*color.factor, alpha.factor[0]], 0, 1)
        entry = {
            "name": material.name,
            "doubleSided": material.is_two_sided,
            "pbrMetallicRoughness": {
                "baseColorFactor": factor.tolist(),
                "roughnessFactor": shading.roughness,
                "metallicFactor": shading.metallic,
                **self.texture("baseColorTexture", color.image, folder),
            },
            **self.texture("normalTexture", shading.normal_image, folder),
        }
        if shading.cutoff is not None:
            entry.update(alphaMode="MASK", alphaCutoff=shading.cutoff)
        elif min(factor[3], material.least_vertex_alpha) < 1 or (alpha.image and alpha.image == color.image):
            entry["alphaMode"] = "BLEND"

        glow = shading.emission
        if is_unlit:
            entry["extensions"] = {"KHR_materials_unlit": {}}
        elif glow.attributes and glow.factor.any():
            self.warnings.add(f"The emission of '{material.name}' is left out; an Emission shader can vary")
        elif glow.factor.any():
            strength = max(1.0, glow.factor.max())
            entry["emissiveFactor"] = (glow.factor / strength).tolist()
            entry["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
            entry.update(self.texture("emissiveTexture", glow.image, folder))
        return entry

    def write(self, path: Path) -> None:
        materials = [self.describe(material, path.parent) for material in self.known.values()]
        textures = [{"source": number} for number in range(len(self.images))]
        tables = {"materials": materials, "images": self.images, "textures": textures}
        path.write_text(json.dumps({"asset": {"version": "2.0"}, **tables}), encoding="utf-8")
