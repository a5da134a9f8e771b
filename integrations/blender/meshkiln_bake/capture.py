"""Records objects, as Blender evaluates them, in files for meshkiln: Alembic, or glTF for a plain rig."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .geometry import LIQUID_PARTICLES, Reader, Sample, Triangles, fluid_in
from .materials import Materials
from .ogawa import EMPTY, Archive, Series
from .parts import Moment, Part, store_matrix, transform
from .skeleton import Skeleton
from .skin_file import SkinFile

Z_UP_TO_Y_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])
# Of these, no geometry is expected. Metaballs leave theirs to the first of their family.
HELPER_TYPES = ("EMPTY", "ARMATURE", "LATTICE", "META", "CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER")


class BakeError(Exception):
    """Its text is for the artist."""


def with_metaball_families(objects: Iterable[Any], scene: Any) -> set[Any]:
    """The surface of "Ball.001" belongs to "Ball", as that of all its namesakes does."""

    def family(thing: Any) -> str | None:
        stem, _, number = thing.name.rpartition(".")
        return None if thing.type != "META" else stem if number.isdigit() else thing.name

    families = {family(thing) for thing in objects} - {None}
    return {*objects, *(thing for thing in scene.objects if family(thing) in families)}


class Capture:
    """Call add_frame at each frame in turn, then finish. Given a `rig`, it tries to hand over its bones."""

    def __init__(self, context: Any, objects: Iterable[Any], rig: Any, file: BinaryIO) -> None:
        self.context = context
        self.objects = with_metaball_families(objects, context.scene)
        self.archive = Archive(file)
        self.warnings: set[str] = set()
        self.materials = Materials(self.warnings)
        self.reader = Reader(self.archive, self.materials, self.warnings)
        self.parts: dict[tuple[Any, ...], Part] = {}
        self.part_counts: Counter[Any] = Counter()
        self.meshes_now: dict[tuple[Any, ...], tuple[Triangles, Sample]] = {}
        self.skeleton = Skeleton(rig) if rig else None
        self.frames = 0
        units, render = context.scene.unit_settings, context.scene.render
        metres = 1.0 if units.system == "NONE" else units.scale_length
        self.space = Z_UP_TO_Y_UP @ np.diag([metres, metres, metres, 1])
        self.rate = render.fps / render.fps_base

    def part(self, owner: Any, *identity: Any) -> Part:
        key = (owner, *identity)
        if key not in self.parts:
            number = self.part_counts[owner]
            self.part_counts[owner] += 1
            self.parts[key] = Part(f"{owner.name}#{number}" if number else owner.name)
        return self.parts[key]

    def record(self, part: Part, owner: Any, sample: Sample, matrix: Any) -> None:
        part.moments[self.frames] = Moment(sample, store_matrix(self.archive, matrix), not owner.hide_render)

    def add_mesh(self, part: Part, thing: Any, owner: Any) -> Sample:
        """A mesh is read once a frame, however many instances it has."""
        key = (thing.data.as_pointer(), thing.original)
        if key not in self.meshes_now:
            triangles = self.reader.triangles(thing.data, part.triangles)
            self.meshes_now[key] = triangles, self.reader.mesh(thing, owner.name, triangles)
        if self.skeleton and self.frames == 0:
            self.skeleton.add_mesh(part, thing)
        part.triangles, sample = self.meshes_now[key]
        return sample

    def add_geometry(self, instance: Any, owner: Any) -> None:
        thing = instance.object
        is_mesh = thing.type == "MESH" and thing.data.polygons and fluid_in(thing) != "GAS"
        if is_mesh or (thing.type == "POINTCLOUD" and thing.data.points):
            place = tuple(instance.persistent_id) if instance.is_instance else None
            system = instance.particle_system.name if instance.particle_system else None
            part = self.part(owner, thing.original, thing.type, system, place)
            sample = self.add_mesh(part, thing, owner) if is_mesh else self.reader.point_cloud(thing)
            self.record(part, owner, sample, instance.matrix_world)

    def add_particles(self, thing: Any, owner: Any) -> None:
        """Those that are rendered as objects come as instances instead."""
        for modifier in thing.modifiers:
            if modifier.type != "PARTICLE_SYSTEM" or not modifier.show_viewport:
                continue
            system = modifier.particle_system
            settings, title = system.settings, f"'{system.name}' of '{owner.name}'"
            if settings.type == "FLIP" or settings.render_type in ("NONE", "OBJECT", "COLLECTION"):
                continue
            if not settings.type.startswith(("EMITTER", *LIQUID_PARTICLES)):
                self.warnings.add(f"The hair {title} is left out; convert it to a mesh")
                continue
            if settings.child_type != "NONE":
                self.warnings.add(f"The child particles in {title} are left out")
            sample = self.reader.particles(thing, system, self.context.scene.frame_current_final)
            if sample.arrays["P"] != EMPTY:
                self.record(self.part(owner, system.name), owner, sample, np.identity(4))

    def add_frame(self) -> None:
        self.meshes_now.clear()
        self.materials.next_frame()
        graph = self.context.evaluated_depsgraph_get()
        if self.skeleton:
            self.skeleton.add_frame(graph)
        for instance in graph.object_instances:
            thing = instance.object
            owner = (instance.parent if instance.is_instance else thing).original
            if owner not in self.objects:
                continue
            is_emitter = not instance.is_instance and len(thing.particle_systems) > 0
            if instance.show_self and (not is_emitter or thing.show_instancer_for_render):
                self.add_geometry(instance, owner)
            if is_emitter:
                self.add_particles(thing, owner)
        self.frames += 1

    def write_alembic(self, clips: dict[str, range]) -> list[str]:
        archive = self.archive
        nodes = [part.object(archive, self.frames, self.rate) for part in self.parts.values()]
        root = transform(archive, self.context.scene.name, [store_matrix(archive, self.space)], nodes)
        # A clip lasts only while something changes, and this always does.
        numbers = [archive.store([frame], "i4") for frame in range(self.frames)]
        root.properties["frame"] = Series(numbers, "i4", is_array=False)
        archive.finish(root, self.frames, self.rate)
        path = Path(archive.file.name)
        if list(clips) == [path.stem]:
            return [str(path)]
        return [str(path), *(f"--range={name}={frames[0]}:{frames[-1]}" for name, frames in clips.items())]

    def write_skins(self, skeleton: Skeleton, clips: dict[str, range], path: Path) -> list[str] | None:
        skins = skeleton.bind(self.archive, list(self.parts.values()), self.space)
        if isinstance(skins, Part):
            self.warnings.add(
                f"More than bones changes '{skins.name}', so the bake may be larger than a rig's"
            )
            return None
        file = SkinFile(skeleton.joints)
        for skin in skins:
            file.add_mesh(self.archive, skin)
        for name, frames in clips.items():
            file.add_clip(name, frames, self.rate)
        file.write(path)
        return [str(path)]

    def finish(self, clips: dict[str, range], folder: Path) -> list[str]:
        """Each clip is a range of the recorded frames. Returns the words that give meshkiln the files."""
        if not self.parts:
            raise BakeError("Select a visible object with faces or particles; smoke, fire and hair have none")
        for thing in self.objects:
            if thing.type not in HELPER_TYPES and not self.part_counts[thing]:
                self.warnings.add(f"'{thing.name}' is left out: it shows no faces or particles")
        words = self.write_skins(self.skeleton, clips, folder / "rig.gltf") if self.skeleton else None
        words = words or self.write_alembic(clips)
        if any(part.triangles for part in self.parts.values()):
            self.materials.write(folder / "materials.gltf")
            words += ["--materials-from", str(folder / "materials.gltf")]
        return words
