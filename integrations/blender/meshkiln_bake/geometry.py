"""Reads one frame of an evaluated mesh, point cloud or particle system into the archive."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .materials import Material, Materials
from .ogawa import Archive
from .shading import OBJECT_COLOR, Product

# The field and width of each type of attribute that a shader can take as a colour.
FIELDS = {
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT": ("value", 1),
}
# Blender packs custom normals for each corner, so those of a smooth point come back a little apart.
NORMAL_NOISE = 0.004
# Types of particle system. A liquid can combine them, as SPRAYFOAM.
LIQUID_PARTICLES = ("SPRAY", "FOAM", "BUBBLE", "TRACER")


@dataclass
class Triangles:
    """Blender splits a face anew as it bends. That would look like new topology, so the first split stays."""

    polygons: tuple[int, int]  # references, which tell whether the faces are still the same
    loops: Any  # clockwise, as Alembic has them
    faces: Any


@dataclass
class Sample:
    """References into the archive, by the name of the Alembic property and of the material."""

    arrays: dict[str, int] = field(default_factory=dict)
    face_sets: dict[str, int] = field(default_factory=dict)


def read_array(items: Any, name: str, width: int = 1, kind: type = np.float32) -> Any:
    values: Any = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def corner_normals(mesh: Any) -> Any:
    if not hasattr(mesh, "calc_normals_split"):  # Blender 4.1 and later
        return read_array(mesh.corner_normals, "vector", 3)
    mesh.calc_normals_split()
    return read_array(mesh.loops, "normal", 3)


def point_attribute(data: Any, name: str, kind: str) -> Any:
    found = data.attributes.get(name)
    if not found or found.domain != "POINT" or found.data_type != kind:
        return None
    return (
        read_array(found.data, "value", 1, np.int32)
        if kind == "INT"
        else read_array(found.data, *FIELDS[kind])
    )


def fluid_in(thing: Any) -> str | None:
    """GAS or LIQUID, if the object is a fluid's domain."""
    fluids = [each for each in thing.modifiers if each.type == "FLUID" and each.fluid_type == "DOMAIN"]
    return fluids[0].domain_settings.domain_type if fluids else None


def own_colors(data: Any) -> str | None:
    """The name of the colour attribute that a render would use."""
    colors = data.color_attributes if data else ()
    return colors[max(0, min(colors.render_color_index, len(colors) - 1))].name if colors else None


class Painter:
    """Works out vertex colours. `domains` has, for each domain of attributes, its index at each vertex."""

    def __init__(self, thing: Any, data: Any, domains: dict[str, Any]) -> None:
        self.thing, self.data, self.domains = thing, data, domains

    def attribute(self, name: str) -> Any:
        if name == OBJECT_COLOR:
            return np.array([self.thing.color])
        found = self.data.attributes.get(name or own_colors(self.data) or "") if self.data else None
        if not found or found.data_type not in FIELDS or found.domain not in self.domains:
            return np.ones((1, 4))
        values = read_array(found.data, *FIELDS[found.data_type]).reshape(len(found.data), -1)
        colors = np.ones((len(values), 4), np.float32)
        colors[:, : max(3, values.shape[1])] = values
        return colors[self.domains[found.domain]]

    def value(self, product: Product) -> Any:
        result = product.factor[None]
        for name, is_alpha in product.attributes:
            result = result * self.attribute(name)[:, slice(3, 4) if is_alpha else slice(3)]
        return result

    def colors(self, color: Product, alpha: Product) -> Any:
        result = np.empty((len(self.domains["POINT"]), 4), np.float32)
        result[:, :3], result[:, 3] = self.value(color), self.value(alpha).mean(axis=1).clip(0, 1)
        return result


class Reader:
    def __init__(self, archive: Archive, materials: Materials, warnings: set[str]) -> None:
        self.store, self.materials, self.warnings = archive.store, materials, warnings
        self.unused_id = 0

    def material(self, thing: Any, slot: int, data: Any) -> Material:
        slots = thing.material_slots
        source = slots[min(slot, len(slots) - 1)].material if slots else None
        return self.materials.find(source, own_colors(data) is not None)

    def triangles(self, mesh: Any, earlier: Triangles | None) -> Triangles:
        polygons = (
            self.store(read_array(mesh.polygons, "loop_total", 1, np.int32), "i4"),
            self.store(read_array(mesh.loops, "vertex_index", 1, np.int32), "i4"),
        )
        if earlier and earlier.polygons == polygons:
            return earlier
        mesh.calc_loop_triangles()
        loops = read_array(mesh.loop_triangles, "loops", 3, np.int32)[:, ::-1].ravel()
        return Triangles(polygons, loops, read_array(mesh.loop_triangles, "polygon_index", 1, np.int32))

    def mesh(self, thing: Any, owner: str, triangles: Triangles) -> Sample:
        mesh, store = thing.data, self.store
        points = read_array(mesh.loops, "vertex_index", 1, np.int32)
        sample = Sample()
        sample.arrays = {
            "P": store(read_array(mesh.vertices, "co", 3), "f4"),
            ".faceCounts": store(np.full(len(triangles.faces), 3), "i4"),
            ".faceIndices": store(points[triangles.loops], "i4"),
        }

        def add_corners(name: str, values: Any, slack: float = 0) -> None:
            # Where the corners of each point agree, that is a quarter of the data.
            shared = np.zeros((len(mesh.vertices), values.shape[1]), np.float32)
            shared[points] = values
            is_near = (np.abs(shared[points] - values) <= slack).all(axis=1, keepdims=True)
            values, agree = np.where(is_near, shared[points], values), is_near.all()
            sample.arrays[name] = store(shared if agree else values, "f4")
            sample.arrays[f"{name}.indices"] = store(
                points[triangles.loops] if agree else triangles.loops, "u4"
            )

        add_corners("N", corner_normals(mesh), NORMAL_NOISE)
        if mesh.uv_layers.active:
            add_corners("uv", read_array(mesh.uv_layers.active.data, "uv", 2))
        if len(mesh.uv_layers) > 1:
            self.warnings.add(f"Only the active UV map of '{owner}' is kept")
        # A liquid's are in its solver's units, not in the scene's.
        velocities = None if fluid_in(thing) else point_attribute(mesh, "velocity", "FLOAT_VECTOR")
        if velocities is not None:
            sample.arrays[".velocities"] = store(velocities, "f4")

        slots = read_array(mesh.polygons, "material_index", 1, np.int32)
        users: dict[str, tuple[Material, list[int]]] = {}
        for slot in np.unique(slots).tolist():
            material = self.material(thing, slot, mesh)
            users.setdefault(material.name, (material, []))[1].append(slot)
        faces = [(material, np.isin(slots, numbers)) for material, numbers in users.values()]
        for material, is_member in faces:
            sample.face_sets[material.name] = store(np.flatnonzero(is_member[triangles.faces]), "i4")
        if (colors := self.corner_colors(thing, owner, points, faces)) is not None:
            add_corners("Cd", colors)
        return sample

    def corner_colors(self, thing: Any, owner: str, points: Any, faces: list[tuple[Material, Any]]) -> Any:
        mesh = thing.data
        painted = [
            (material, members, share) for material, members in faces if (share := material.vertex_share())
        ]
        names = {name for *_, share in painted for product in share for name, _ in product.attributes}
        if own_colors(mesh) and names <= {OBJECT_COLOR}:
            self.warnings.add(
                f"The vertex colours of '{owner}' are left out, as its materials do not show them"
            )
        if not painted:
            return None
        sizes = read_array(mesh.polygons, "loop_total", 1, np.int32)
        face_of_corner = np.repeat(np.arange(len(sizes)), sizes)
        painter = Painter(thing, mesh, {"POINT": points, "CORNER": slice(None), "FACE": face_of_corner})
        colors = np.ones((len(points), 4), np.float32)
        for material, is_member, share in painted:
            corners = is_member[face_of_corner]
            colors[corners] = painter.colors(*share)[corners]
            material.least_vertex_alpha = min(material.least_vertex_alpha, colors[corners, 3].min())
        return colors

    def sprites(self, painter: Painter, material: Material, arrays: dict[str, Any]) -> Sample:
        """Cards have a material of their own, which is unlit, so they carry all of the colour."""
        shading = material.now
        color = shading.emission if shading.emission.factor.any() else shading.color
        arrays = {**arrays, "Cd": painter.colors(color, shading.alpha)}
        kinds = {".pointIds": "u8"}
        return Sample(
            {name: self.store(v, kinds.get(name, "f4")) for name, v in arrays.items() if v is not None}
        )

    def point_cloud(self, thing: Any) -> Sample:
        cloud = thing.data
        numbers = np.arange(len(cloud.points))
        ids, radii = point_attribute(cloud, "id", "INT"), point_attribute(cloud, "radius", "FLOAT")
        arrays = {
            "P": point_attribute(cloud, "position", "FLOAT_VECTOR"),
            ".pointIds": numbers if ids is None else ids.view(np.uint32),
            ".widths": np.full(len(numbers), 0.02) if radii is None else 2 * radii,
            ".velocities": point_attribute(cloud, "velocity", "FLOAT_VECTOR"),
        }
        return self.sprites(Painter(thing, cloud, {"POINT": numbers}), self.material(thing, 0, cloud), arrays)

    def particles(self, thing: Any, system: Any, frame: float) -> Sample:
        """Those that show, in world space."""
        settings, particles = system.settings, system.particles
        shows = read_array(particles, "is_exist", 1, bool)
        is_liquid = settings.type.startswith(LIQUID_PARTICLES)
        if not is_liquid:
            shows &= settings.show_unborn | (read_array(particles, "birth_time") <= frame)
            shows &= settings.use_dead | (frame < read_array(particles, "die_time"))
        numbers = np.flatnonzero(shows)
        # A liquid numbers its particles anew on each frame, so none may be followed into the next.
        first_id = self.unused_id if is_liquid else 0
        self.unused_id += len(particles)
        arrays = {
            "P": read_array(particles, "location", 3)[numbers],
            ".pointIds": first_id + numbers,
            ".widths": 2 * read_array(particles, "size")[numbers],
            ".velocities": None if is_liquid else read_array(particles, "velocity", 3)[numbers],
        }
        material = self.material(thing, settings.material - 1, None)
        return self.sprites(Painter(thing, None, {"POINT": numbers}), material, arrays)
