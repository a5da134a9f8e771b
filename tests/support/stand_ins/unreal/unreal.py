"""An Unreal editor with an empty project. It has only the names in names.py and below.

The test sets `seen.folder`, and reads `seen` and each object's lower-case attributes, which are not Unreal's.
"""

import re
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

from names import CLASSES, ENUMS, EXPRESSIONS

seen = SimpleNamespace(folder=None, assets={}, nodes=[], warnings=[])


class Object:
    allowed = ()

    def __init__(self):
        self.properties, self.wires, self.path = {}, {}, ""

    def set_editor_property(self, name, value):
        assert name in self.allowed, f"{type(self).__name__} has no property {name}"
        self.properties[name] = value

    def get_editor_property(self, name):
        assert name in self.allowed, f"{type(self).__name__} has no property {name}"
        structs = {
            "static_mesh_import_data": "FbxStaticMeshImportData",
            "base_property_overrides": "MaterialInstanceBasePropertyOverrides",
        }
        return self.properties.setdefault(name, globals()[structs[name]]() if name in structs else None)

    def get_path_name(self):
        return f"{self.path}.{self.path.rsplit('/')[-1]}"


class MaterialExpression(Object):
    kind, outer = "", None

    def get_outer(self):
        return self.outer

    def inputs(self):
        custom = [each.properties["input_name"] for each in self.properties.get("inputs", [])]
        return EXPRESSIONS[self.kind][1].split() + custom

    def outputs(self):
        """What a wire holds on to, by name. For a function's output that is its node, and not its name."""
        if self.kind == "MaterialFunctionCall":
            nodes = nodes_of(self.properties["material_function"], "FunctionOutput")
            return {node.properties["output_name"]: node for node in nodes}
        custom = [each.properties["output_name"] for each in self.properties.get("additional_outputs", [])]
        return {name: name for name in ["", *EXPRESSIONS[self.kind][2].split(), *custom]}


for name, members in ENUMS.items():
    globals()[name] = Enum(name, members.split())
for name, properties in CLASSES.items():
    globals()[name] = type(name, (Object,), {"allowed": properties.split()})
for kind, (properties, _, _) in EXPRESSIONS.items():
    name = f"MaterialExpression{kind}"
    globals()[name] = type(
        name, (MaterialExpression,), {"allowed": ["desc", *properties.split()], "kind": kind}
    )


def nodes_of(owner, kind=None):
    return [node for node in seen.nodes if node.outer is owner and kind in (None, node.kind)]


def new_asset(path, kind):
    asset = seen.assets.setdefault(path, kind())
    asset.path = path
    return asset


def LinearColor(r, g, b, a):  # noqa: N802
    return r, g, b, a


def Vector(x=0.0, y=0.0, z=0.0):  # noqa: N802
    return SimpleNamespace(to_tuple=lambda: (x, y, z))


def ObjectIterator(kind):  # noqa: N802
    return (node for node in seen.nodes if isinstance(node, kind))


def load_asset(path):
    return seen.assets.get(path.split(".")[0])


def log(text):
    pass


log_warning = seen.warnings.append
Paths = SimpleNamespace(project_intermediate_dir=lambda: str(seen.folder))
EditorAssetLibrary = SimpleNamespace(
    does_asset_exist=seen.assets.__contains__, save_directory=lambda path: True
)
SystemLibrary = SimpleNamespace(
    get_console_variable_int_value=lambda name: 1, execute_console_command=lambda world, command: None
)


class StaticMesh(globals()["StaticMesh"]):
    def read(self, file):
        """Importing again puts Unreal's own material back in every slot."""
        grid = Object()
        grid.path = "/Engine/EngineMaterials/WorldGridMaterial"
        self.lods, self.build_settings, self.properties["static_materials"] = {}, {}, []
        for name in re.findall(rb"([A-Za-z]\w*)\x00\x01Material", file):
            slot = globals()["StaticMaterial"]()
            slot.properties.update(material_slot_name=name.decode(), material_interface=grid)
            self.properties["static_materials"].append(slot)

    def set_material(self, index, material):
        self.properties["static_materials"][index].properties["material_interface"] = material

    def get_bounding_box(self):
        return SimpleNamespace(min=Vector(10, 0, -5), max=Vector(0, 0, 1000))


class StaticMeshEditorSubsystem:
    def import_lod(self, mesh, level, file):
        mesh.lods[level] = Path(file).name

    def get_lod_build_settings(self, mesh, level):
        return globals()["MeshBuildSettings"]()

    def set_lod_build_settings(self, mesh, level, settings):
        mesh.build_settings[level] = settings.properties


def get_editor_subsystem(kind):
    return kind()


class AssetTools:
    def create_asset(self, name, folder, kind, factory):
        assert f"{folder}/{name}" not in seen.assets
        assert type(factory).__name__ == f"{kind.__name__}FactoryNew"
        return new_asset(f"{folder}/{name}", kind)

    def import_asset_tasks(self, tasks):
        for task in (each.properties for each in tasks):
            file = Path(task["filename"])
            kind = {".fbx": "StaticMesh", ".csv": "CurveTable"}.get(file.suffix, "Texture2D")
            # With no factory the file goes through Interchange, which names the asset after it.
            name = task["destination_name"] if task.get("factory") else file.stem.replace(".", "_")
            asset = new_asset(f"{task['destination_path']}/{name}", globals()[kind])
            asset.file = file.read_bytes()
            if kind == "StaticMesh":
                asset.read(asset.file)
            task["imported_object_paths"] = [asset.get_path_name()]


AssetToolsHelpers = SimpleNamespace(get_asset_tools=AssetTools)


def only(kind, function):
    def checked(owner, *arguments):
        assert type(owner).__name__ == kind
        return function(owner, *arguments)

    return checked


def create_node(owner, kind):
    seen.nodes.append(kind())
    seen.nodes[-1].outer = owner
    return seen.nodes[-1]


def delete_node(owner, node):
    seen.nodes.remove(node)
    for each in [owner, *nodes_of(owner)]:
        each.wires = {name: wire for name, wire in each.wires.items() if wire[0] is not node}


def connect_nodes(source, output, target, name):
    name = name or target.inputs()[0]
    fits = source.outer is target.outer and output in source.outputs() and name in target.inputs()
    if fits:
        target.wires[name] = source, source.outputs()[output]
    return fits


def connect_property(source, output, material_property):
    if output in source.outputs():
        source.outer.wires[material_property.name] = source, source.outputs()[output]
    return output in source.outputs()


def parameter_setter(kind):
    def set_parameter(instance, name, value):
        assert name in [
            node.properties["parameter_name"] for node in nodes_of(instance.properties["parent"], kind)
        ]
        instance.wires[name] = value
        return False

    return set_parameter


def check_wired(owner):
    for node in nodes_of(owner):
        defaults = {name for name in node.inputs() if f"const_{name.lower()}" in node.properties}
        assert set(node.inputs()) == set(node.wires) | defaults, f"a {node.kind} lacks an input"


MaterialEditingLibrary = SimpleNamespace(
    create_material_expression=only("Material", create_node),
    create_material_expression_in_function=only("MaterialFunction", create_node),
    delete_material_expression=only("Material", delete_node),
    delete_material_expression_in_function=only("MaterialFunction", delete_node),
    connect_material_expressions=connect_nodes,
    connect_material_property=connect_property,
    get_material_property_input_node=lambda material, wanted: material.wires.get(wanted.name, [None])[0],
    layout_material_expressions=only("Material", nodes_of),
    layout_material_function_expressions=only("MaterialFunction", nodes_of),
    recompile_material=only("Material", check_wired),
    update_material_function=only("MaterialFunction", check_wired),
    set_material_instance_parent=lambda instance, parent: instance.set_editor_property("parent", parent),
    set_material_instance_scalar_parameter_value=parameter_setter("ScalarParameter"),
    set_material_instance_vector_parameter_value=parameter_setter("VectorParameter"),
    set_material_instance_texture_parameter_value=parameter_setter("TextureSampleParameter2D"),
    update_material_instance=only("MaterialInstanceConstant", nodes_of),
)
