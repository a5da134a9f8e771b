"""Imports the bake beside this file into Unreal 5. Run it with Tools > Execute Python Script."""

from __future__ import annotations

import json
import math
import struct
from pathlib import Path
from types import ModuleType
from typing import Any

import unreal

ID = "__ID__"
DESTINATION = f"/Game/Meshkiln/{ID}"
FOLDER = Path(__file__).resolve().parent
MANIFEST_FILE = "__MANIFEST__"

# What the master material samples where a material has no map of that role, as red, green and blue.
WHITE = (255, 255, 255)
BLANK_MAPS = {
    "color": WHITE,
    "metallic-roughness": WHITE,
    "normal": (128, 128, 255),
    "occlusion": WHITE,
    "emissive": WHITE,
}


def load_beside(name: str) -> Any:
    """Unlike `import`, this reads the file again after a new bake, and leaves no cache beside it."""
    module, path = ModuleType(name), FOLDER / f"{name}.py"
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


materials = load_beside(f"{ID}_materials")
configure = materials.configure


def scratch_file(name: str) -> Path:
    return Path(unreal.Paths.project_intermediate_dir()).resolve() / name


def import_file(path: Path, name: str, factory: Any, **settings: Any) -> Any:
    """With no factory, a file would go through Interchange, which ignores the name up to 5.3."""
    task = configure(
        unreal.AssetImportTask(),
        filename=str(path),
        destination_path=DESTINATION,
        destination_name=name,
        factory=factory,
        automated=True,
        replace_existing=True,
        replace_existing_settings=True,
        **settings,
    )
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
    imported = task.get_editor_property("imported_object_paths")
    if not imported:
        raise RuntimeError(f"Could not import {path}")
    return unreal.load_asset(imported[0])


def import_data_texture(binding: dict[str, str]) -> Any:
    formats = {"half": "TC_HDR", "float": "TC_HDR_F32"}
    compression = formats.get(binding["precision"], "TC_VECTOR_DISPLACEMENTMAP")
    return configure(
        import_file(FOLDER / binding["file"], f"T_{ID}_{binding['name']}", unreal.TextureFactory()),
        compression_settings=getattr(unreal.TextureCompressionSettings, compression),
        srgb=False,
        flip_green_channel=False,
        lod_group=unreal.TextureGroup.TEXTUREGROUP_UI,
        mip_gen_settings=unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
        filter=unreal.TextureFilter.TF_NEAREST,
        never_stream=True,
        virtual_texture_streaming=False,
    )


def import_map(path: Path, role: str) -> Any:
    compression = unreal.TextureCompressionSettings
    name = f"T_{ID}_{path.name.split('.')[-2].replace('-', '_')}"
    return configure(
        import_file(path, name, unreal.TextureFactory()),
        compression_settings=compression.TC_NORMALMAP if role == "normal" else compression.TC_DEFAULT,
        srgb=role in materials.COLOR_ROLES,
        flip_green_channel=role == "normal",
        virtual_texture_streaming=False,
    )


def import_blank_map(role: str) -> Any:
    path = scratch_file(f"{role}_blank.tga")
    side = 4
    path.write_bytes(
        struct.pack("<2xB9x2HBx", 2, side, side, 24) + bytes(BLANK_MAPS[role][::-1]) * side * side
    )
    return import_map(path, role)


def build_materials(manifest: dict[str, Any], kit: dict[str, Any]) -> dict[str, Any]:
    """An instance of the master material for each of the model's, by name."""
    textures = {binding["name"]: import_data_texture(binding) for binding in kit["textures"]}
    code = (FOLDER / f"{ID}.hlsl").read_text(encoding="utf-8")
    blanks = {role: import_blank_map(role) for role in BLANK_MAPS}
    master = materials.build_master(materials.build_function(code, textures, manifest), blanks)
    roles = {file: role for source in kit["materials"] for role, file in source["images"].items()}
    images = {file: import_map(FOLDER / file, role) for file, role in roles.items()}
    instances = {}
    for source in kit["materials"]:
        maps = {**blanks, **{role: images[file] for role, file in source["images"].items()}}
        instances[source["name"]] = materials.build_instance(master, source, maps)
    return instances


def mesh_options() -> Any:
    options = configure(
        unreal.FbxImportUI(),
        automated_import_should_detect_type=False,
        mesh_type_to_import=unreal.FBXImportType.FBXIT_STATIC_MESH,
        import_mesh=True,
        import_as_skeletal=False,
        import_animations=False,
        import_materials=False,
        import_textures=False,
    )
    configure(
        options.get_editor_property("static_mesh_import_data"),
        convert_scene=True,
        convert_scene_unit=True,
        force_front_x_axis=False,
        transform_vertex_to_absolute=True,
        combine_meshes=True,
        remove_degenerates=False,
        generate_lightmap_u_vs=False,
        auto_generate_collision=False,
        build_nanite=False,
        normal_import_method=unreal.FBXNormalImportMethod.FBXNIM_IMPORT_NORMALS,
        vertex_color_import_option=unreal.VertexColorImportOption.REPLACE,
    )
    return options


def cover_animation(mesh: Any, clips: list[dict[str, Any]]) -> None:
    configure(mesh, positive_bounds_extension=unreal.Vector(), negative_bounds_extension=unreal.Vector())
    box = mesh.get_bounding_box()
    low, high = box.min.to_tuple(), box.max.to_tuple()
    above = [max(0.0, *(clip["bounds"]["max"][i] - high[i] for clip in clips)) for i in range(3)]
    below = [max(0.0, *(low[i] - clip["bounds"]["min"][i] for clip in clips)) for i in range(3)]
    configure(
        mesh, positive_bounds_extension=unreal.Vector(*above), negative_bounds_extension=unreal.Vector(*below)
    )


def slots_of(mesh: Any) -> list[tuple[str, Any]]:
    return [
        (str(slot.get_editor_property("material_slot_name")), slot.get_editor_property("material_interface"))
        for slot in mesh.get_editor_property("static_materials")
    ]


def users_materials(mesh_name: str) -> dict[str, Any]:
    """By slot: those on the mesh of an earlier run that neither Unreal nor a kit put there."""
    mesh = materials.find_asset(mesh_name)
    chosen = {}
    for slot, material in slots_of(mesh) if mesh else []:
        package = material.get_path_name().split(".")[0] if material else None
        kits = (f"{DESTINATION}/MI_{ID}_{slot}", f"{DESTINATION}/M_{ID}_{slot}")
        if package not in (None, "/Engine/EngineMaterials/WorldGridMaterial", *kits):
            chosen[slot] = material
    return chosen


def import_mesh(name: str, variant: dict[str, Any], instances: dict[str, Any]) -> Any:
    editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
    by_slot = {**instances, **users_materials(name)}
    mesh = import_file(FOLDER / variant["mesh"], name, unreal.FbxFactory(), options=mesh_options())
    lods = variant.get("lods", [])
    for level, lod in enumerate(lods, 1):
        editor.import_lod(mesh, level, str(FOLDER / lod["mesh"]))
    for level in range(1 + len(lods)):
        settings = configure(
            editor.get_lod_build_settings(mesh, level),
            use_full_precision_u_vs=True,
            generate_lightmap_u_vs=False,
            remove_degenerates=False,
            recompute_normals=False,
            distance_field_resolution_scale=0.0,
        )
        editor.set_lod_build_settings(mesh, level, settings)
    for index, (slot, _) in enumerate(slots_of(mesh)):
        if slot in by_slot:  # a mesh that is imported again keeps the slots that it no longer uses
            mesh.set_material(index, by_slot[slot])
    return mesh


def track_rows(label: str, track: dict[str, list[float]], frames: list[int]) -> dict[str, list[float]]:
    """Each rotation is kept on the side of the one before, so that the curves blend the short way."""
    rows: dict[str, list[float]] = {}
    for key, prefix, axes in (("translation", "", "XYZ"), ("rotation", "Q", "XYZW"), ("scale", "S", "XYZ")):
        previous = [0.0] * len(axes)
        for frame in frames if key in track else []:
            values = track[key][len(axes) * frame : len(axes) * (frame + 1)]
            if key == "rotation" and math.fsum(value * previous[i] for i, value in enumerate(values)) < 0:
                values = [-value for value in values]
            previous = values
            for i, axis in enumerate(axes):
                rows.setdefault(f"{label}_{prefix}{axis}", []).append(values[i])
    return rows


def track_table(clip: dict[str, Any]) -> str:
    """A clip's root motion and sockets as the CSV of a curve table. A jump is two keys close together."""
    interval = clip["duration"] / max(clip["frame_count"] - 1, 1)
    keys = {frame * interval: frame for frame in range(clip["frame_count"])}
    for step in clip["steps"]:
        keys[max(step["time"] - 0.001, step["frame"] * interval)] = step["frame"]
        keys[step["time"]] = step["frame"] + 1
    times = sorted(keys)
    frames = [keys[time] for time in times]
    rows = {"Name": times, **track_rows("Root", clip.get("root_motion", {}), frames)}
    for index, track in enumerate(clip.get("sockets", [])):
        rows.update(track_rows(f"Socket{index}", track, frames))
    return to_csv(rows)


def clip_table(clips: list[dict[str, Any]]) -> str:
    """Curves over the clips' numbers, from which a Blueprint sets a timer for a clip's end."""
    durations, loops = ([float(clip[key]) for clip in clips] for key in ("duration", "loop"))
    return to_csv(
        {"Name": [float(number) for number in range(len(clips))], "Duration": durations, "Loop": loops}
    )


def to_csv(rows: dict[str, list[float]]) -> str:
    return "".join(",".join([name, *(f"{value:.7f}" for value in row)]) + "\n" for name, row in rows.items())


def import_table(name: str, text: str) -> None:
    path = scratch_file(f"{name}.csv")
    path.write_text(text, encoding="utf-8")
    settings = configure(
        unreal.CSVImportSettings(),
        import_type=unreal.CSVImportType.ECSV_CURVE_TABLE,
        import_curve_interp_mode=unreal.RichCurveInterpMode.RCIM_LINEAR,
    )
    import_file(path, name, configure(unreal.CSVImportFactory(), automated_import_settings=settings))


def import_bake() -> None:
    manifest = json.loads((FOLDER / MANIFEST_FILE).read_text(encoding="utf-8"))
    kit = json.loads((FOLDER / f"{ID}.unreal.json").read_text(encoding="utf-8"))
    instances = build_materials(manifest, kit)
    variants = manifest.get("variants") or [manifest]
    for index, variant in enumerate(variants):
        name = f"SM_{ID}_Variant{index}" if len(variants) > 1 else f"SM_{ID}"
        cover_animation(import_mesh(name, variant, instances), manifest["clips"])
    for index, clip in enumerate(manifest["clips"]):
        unreal.log(f"{ID}: clip {index} is {clip['name']!r}")
        if clip.get("root_motion") or clip.get("sockets"):
            import_table(f"CT_{ID}_Clip{index}", track_table(clip))
    import_table(f"CT_{ID}_Clips", clip_table(manifest["clips"]))
    unreal.EditorAssetLibrary.save_directory(DESTINATION)


def main() -> None:
    """Interchange, the default FBX importer from 5.5 on, is off meanwhile: it has other settings."""
    switch = "Interchange.FeatureFlags.Import.FBX"
    before = unreal.SystemLibrary.get_console_variable_int_value(switch)
    unreal.SystemLibrary.execute_console_command(None, f"{switch} 0")
    try:
        import_bake()
    finally:
        unreal.SystemLibrary.execute_console_command(None, f"{switch} {before}")


if __name__ == "__main__":
    main()
