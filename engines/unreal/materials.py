"""The materials that import___ID__.py makes, in three layers.

The function plays the bake. Each run builds it again, but keeps its outputs, and so the wires of every
material that uses it. The master material knows nothing of the bake, and is built only once. An instance of
it holds each of the model's materials.
"""

from __future__ import annotations

from typing import Any

import unreal

ID = "__ID__"
DESTINATION = f"/Game/Meshkiln/{ID}"
LIBRARY = unreal.MaterialEditingLibrary

# The function's parameters and their defaults. An instance's custom data, in this order, overrides them.
PLAYBACK = {
    "Clip": 0.0,
    "StartTime": 0.0,
    "Speed": 1.0,
    "Offset": 0.0,
    "Loop": -1.0,
    "FadeSeconds": 0.0,
    "FromClip": 0.0,
    "FromSpeed": 1.0,
    "FromOffset": 0.0,
    "FromLoop": -1.0,
}
LOOK = {"TintR": 1.0, "TintG": 1.0, "TintB": 1.0, "CharacterOpacity": 1.0}
CUSTOM = {"Custom0": 0.0, "Custom1": 0.0, "Custom2": 0.0, "Custom3": 0.0}

COLOR_ROLES = ("color", "emissive")
MAP_PARAMETERS = {
    "color": "BaseColorMap",
    "metallic-roughness": "MetallicRoughnessMap",
    "normal": "NormalMap",
    "occlusion": "OcclusionMap",
    "emissive": "EmissiveMap",
}

NORMAL_MAP_CODE = """
float3x3 rest = Parameters.TangentToWorld;
float3 n = normalize(Normal);
float3 t = normalize(Tangent);
float3 b = cross(n, t) * (dot(cross(rest[2], rest[0]), rest[1]) < 0.0 ? -1.0 : 1.0);
return (Bump.x * t + Bump.y * b) * Strength + Bump.z * n;
"""

# Fades a character out by dropping pixels. The threshold is Jimenez's interleaved gradient noise.
MASK_CODE = """
float noise = frac(52.9829189 * frac(dot(Parameters.SvPosition.xy, float2(0.06711056, 0.00583715))));
return Alpha >= Cutoff && Fade >= 0.001 + 0.998 * noise ? 1.0 : 0.0;
"""

# An expression and the name of one of its outputs.
Pin = tuple[Any, str]


def configure(thing: Any, **properties: Any) -> Any:
    for name, value in properties.items():
        thing.set_editor_property(name, value)
    return thing


def find_asset(name: str) -> Any:
    path = f"{DESTINATION}/{name}"
    return unreal.load_asset(path) if unreal.EditorAssetLibrary.does_asset_exist(path) else None


def find_or_create(name: str, kind: Any, factory: Any) -> Any:
    return find_asset(name) or unreal.AssetToolsHelpers.get_asset_tools().create_asset(
        name, DESTINATION, kind, factory
    )


class Graph:
    """The nodes of a material or a function."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.is_function = isinstance(owner, unreal.MaterialFunction)

    def nodes(self) -> list[Any]:
        return [
            node
            for node in unreal.ObjectIterator(unreal.MaterialExpression)
            if node.get_outer() == self.owner
        ]

    def delete(self, nodes: list[Any]) -> None:
        """One by one, as delete_all_material_expressions skips every other node."""
        for node in nodes:
            if self.is_function:
                LIBRARY.delete_material_expression_in_function(self.owner, node)
            else:
                LIBRARY.delete_material_expression(self.owner, node)

    def add(self, kind: str, inputs: dict[str, Pin] | None = None, /, **properties: Any) -> Pin:
        create = (
            LIBRARY.create_material_expression_in_function
            if self.is_function
            else LIBRARY.create_material_expression
        )
        node = configure(create(self.owner, getattr(unreal, f"MaterialExpression{kind}")), **properties)
        self.connect(node, inputs or {})
        return node, ""

    def connect(self, node: Any, inputs: dict[str, Pin]) -> None:
        for name, (source, output) in inputs.items():
            if not LIBRARY.connect_material_expressions(source, output, node, name):
                raise RuntimeError(f"Could not connect the material's {name or 'first'} input")

    def output(self, name: str, pin: Pin) -> None:
        if not LIBRARY.connect_material_property(*pin, getattr(unreal.MaterialProperty, f"MP_{name}")):
            raise RuntimeError(f"Could not connect the material's {name}")

    def custom(self, code: str, size: int, inputs: dict[str, Pin], **outputs: int) -> Pin:
        """`size` and `outputs` count the numbers of its result and of its further outputs."""

        def floats(count: int) -> Any:
            return getattr(unreal.CustomMaterialOutputType, f"CMOT_FLOAT{count}")

        pin = self.add(
            "Custom",
            code=code,
            output_type=floats(size),
            additional_outputs=[
                configure(unreal.CustomOutput(), output_name=name, output_type=floats(count))
                for name, count in outputs.items()
            ],
            inputs=[configure(unreal.CustomInput(), input_name=name) for name in inputs],
        )
        self.connect(pin[0], inputs)
        return pin

    def scalar(self, name: str, value: float) -> Pin:
        return self.add("ScalarParameter", parameter_name=name, default_value=value)

    def color(self, name: str, *rgb: float) -> Pin:
        return self.add("VectorParameter", parameter_name=name, default_value=unreal.LinearColor(*rgb, 1.0))

    def fold(self, kind: str, first: Pin, *others: Pin) -> Pin:
        for other in others:
            first = self.add(kind, {"A": first, "B": other})
        return first

    def mask(self, pin: Pin, channels: str) -> Pin:
        return self.add("ComponentMask", {"": pin}, **{channel: channel in channels for channel in "rgba"})

    def transform(self, pin: Pin, source: str, destination: str) -> Pin:
        return self.add(
            "Transform",
            {"": pin},
            transform_source_type=getattr(
                unreal.MaterialVectorCoordTransformSource, f"TRANSFORMSOURCE_{source}"
            ),
            transform_type=getattr(unreal.MaterialVectorCoordTransform, f"TRANSFORM_{destination}"),
        )


def add_decoder(
    graph: Graph, code: str, textures: dict[str, Any], manifest: dict[str, Any], playback: dict[str, Pin]
) -> Any:
    vertex_color = graph.add("VertexColor")
    inputs = {
        "Lookup": graph.add("TextureCoordinate", coordinate_index=manifest["lookup_uv"]),
        "Position": graph.add("PreSkinnedPosition"),
        "Normal": graph.add("PreSkinnedNormal"),
        "Color": graph.fold("AppendVector", vertex_color, (vertex_color[0], "A")),
        "UV": graph.add("TextureCoordinate"),
        "Time": graph.add("Time"),
        **playback,
    }
    has_cards = manifest.get("effects", {}).get("sprite", {}).get("cards")
    for name, axis in (("ScreenRight", (1.0, 0.0, 0.0)), ("ScreenUp", (0.0, 1.0, 0.0))):
        in_view = graph.add("Constant3Vector", constant=unreal.LinearColor(*axis, 0.0))
        inputs[name] = graph.transform(in_view, "VIEW", "INSTANCE") if has_cards else in_view
    linear = unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_COLOR
    for name, texture in textures.items():
        inputs[f"{name}_map"] = graph.add("TextureObject", texture=texture, sampler_type=linear)
    return graph.custom(code, 3, inputs, OutNormal=3, OutTangent=3, OutColor=4, OutUV=2)[0]


def add_animation(
    graph: Graph, code: str, textures: dict[str, Any], manifest: dict[str, Any]
) -> dict[str, Pin]:
    """The function's outputs. All but the first are for the pixel shader."""
    own = {
        name: graph.add("PerInstanceCustomData", {"": graph.scalar(name, default)}, data_index=index)
        for index, (name, default) in enumerate({**PLAYBACK, **LOOK, **CUSTOM}.items())
    }
    decoder = add_decoder(graph, code, textures, manifest, {name: own[name] for name in PLAYBACK})

    def in_world(output: str) -> Pin:
        return graph.transform((decoder, output), "INSTANCE", "WORLD")

    def interpolated(pin: Pin) -> Pin:
        return graph.add("VertexInterpolator", {"": pin})

    return {
        "WorldPositionOffset": in_world(""),
        "WorldNormal": interpolated(in_world("OutNormal")),
        "WorldTangent": interpolated(in_world("OutTangent")),
        "VertexColor": interpolated((decoder, "OutColor")),
        "UV": interpolated((decoder, "OutUV")),
        "Tint": graph.fold("AppendVector", own["TintR"], own["TintG"], own["TintB"]),
        "Opacity": own["CharacterOpacity"],
        "Custom": graph.fold("AppendVector", *(own[name] for name in CUSTOM)),
    }


def build_function(code: str, textures: dict[str, Any], manifest: dict[str, Any]) -> Any:
    function = find_or_create(f"MF_{ID}", unreal.MaterialFunction, unreal.MaterialFunctionFactoryNew())
    graph = Graph(configure(function, expose_to_library=True))
    nodes = graph.nodes()
    kept = [node for node in nodes if isinstance(node, unreal.MaterialExpressionFunctionOutput)]
    outputs = {str(node.get_editor_property("output_name")): node for node in kept}
    graph.delete([node for node in nodes if node not in kept])
    for place, (name, pin) in enumerate(add_animation(graph, code, textures, manifest).items()):
        output = outputs.get(name) or graph.add("FunctionOutput", output_name=name, sort_priority=place)[0]
        graph.connect(output, {"": pin})
    LIBRARY.layout_material_function_expressions(function)
    LIBRARY.update_material_function(function)
    return function


def add_maps(graph: Graph, uv: Pin, blanks: dict[str, Any]) -> dict[str, Any]:
    scaled = graph.fold("Multiply", uv, graph.mask(graph.color("UVScale", 1.0, 1.0, 0.0), "rg"))
    placed = graph.fold("Add", scaled, graph.mask(graph.color("UVOffset", 0.0, 0.0, 0.0), "rg"))
    maps = {}
    for role, name in MAP_PARAMETERS.items():
        kind = "NORMAL" if role == "normal" else "COLOR" if role in COLOR_ROLES else "LINEAR_COLOR"
        sampler = getattr(unreal.MaterialSamplerType, f"SAMPLERTYPE_{kind}")
        maps[role], _ = graph.add(
            "TextureSampleParameter2D",
            {"UVs": placed},
            parameter_name=name,
            texture=blanks[role],
            sampler_type=sampler,
        )
    return maps


def add_surface(graph: Graph, play: Any, blanks: dict[str, Any]) -> None:
    """`play` is the call of the function."""

    def product(*pins: Pin) -> Pin:
        return graph.fold("Multiply", *pins)

    maps = add_maps(graph, (play, "UV"), blanks)
    tint = graph.add(
        "LinearInterpolate", {"B": (play, "Tint"), "Alpha": graph.scalar("Tinted", 1.0)}, const_a=1.0
    )
    vertex_rgb, vertex_alpha = (graph.mask((play, "VertexColor"), channels) for channels in ("rgb", "a"))
    color = product(graph.color("BaseColor", 1.0, 1.0, 1.0), (maps["color"], "RGB"), vertex_rgb, tint)
    graph.output("BASE_COLOR", color)

    alpha, fade = product(graph.scalar("Opacity", 1.0), (maps["color"], "A"), vertex_alpha), (play, "Opacity")
    graph.output("OPACITY", product(alpha, fade))
    graph.output(
        "OPACITY_MASK",
        graph.custom(MASK_CODE, 1, {"Alpha": alpha, "Cutoff": graph.scalar("Cutoff", 0.0), "Fade": fade}),
    )

    for name, channel in (("Metallic", "B"), ("Roughness", "G")):
        graph.output(name.upper(), product(graph.scalar(name, 1.0), (maps["metallic-roughness"], channel)))
    glow = product(graph.color("Emissive", 0.0, 0.0, 0.0), (maps["emissive"], "RGB"))
    graph.output(
        "EMISSIVE_COLOR",
        graph.add("LinearInterpolate", {"A": glow, "B": color, "Alpha": graph.scalar("Unlit", 0.0)}),
    )
    graph.output("AMBIENT_OCCLUSION", (maps["occlusion"], "R"))

    inputs = {
        "Normal": (play, "WorldNormal"),
        "Tangent": (play, "WorldTangent"),
        "Bump": (maps["normal"], "RGB"),
    }
    normal = graph.custom(NORMAL_MAP_CODE, 3, {**inputs, "Strength": graph.scalar("NormalStrength", 0.0)})
    graph.output("NORMAL", product(normal, graph.add("TwoSidedSign")))


def build_master(function: Any, blanks: dict[str, Any]) -> Any:
    master = find_or_create(f"M_{ID}", unreal.Material, unreal.MaterialFactoryNew())
    # The normal is connected last, so a master without one is from a run that failed.
    if LIBRARY.get_material_property_input_node(master, unreal.MaterialProperty.MP_NORMAL):
        return master
    configure(
        master,
        blend_mode=unreal.BlendMode.BLEND_MASKED,
        tangent_space_normal=False,
        used_with_instanced_static_meshes=True,
        float_precision_mode=unreal.MaterialFloatPrecisionMode.MFPM_FULL,
    )
    graph = Graph(master)
    graph.delete(graph.nodes())
    play, _ = graph.add("MaterialFunctionCall", material_function=function)
    if hasattr(unreal.MaterialProperty, "MP_WORLD_POSITION_OFFSET"):
        graph.output("WORLD_POSITION_OFFSET", (play, "WorldPositionOffset"))
    else:  # up to 5.4, Unreal hides this one input of a material from scripts
        wire = "Connect WorldPositionOffset to the material's World Position Offset"
        configure(play, desc=wire)
        unreal.log_warning(f"Open M_{ID}. {wire}, or nothing will move. Later runs keep the wire.")
    add_surface(graph, play, blanks)
    LIBRARY.layout_material_expressions(master)
    LIBRARY.recompile_material(master)
    return master


def build_instance(master: Any, source: dict[str, Any], maps: dict[str, Any]) -> Any:
    """Sets what the model says of the material, and leaves its playback parameters as they are."""
    name = f"MI_{ID}_{source['name']}"
    instance = find_or_create(
        name, unreal.MaterialInstanceConstant, unreal.MaterialInstanceConstantFactoryNew()
    )
    LIBRARY.set_material_instance_parent(instance, master)
    overrides = configure(
        instance.get_editor_property("base_property_overrides"),
        override_blend_mode=True,
        blend_mode=unreal.BlendMode.BLEND_TRANSLUCENT
        if source["alpha"] == "blend"
        else unreal.BlendMode.BLEND_MASKED,
        override_two_sided=True,
        two_sided=source["double_sided"],
        override_shading_model=source["unlit"],
        shading_model=unreal.MaterialShadingModel.MSM_UNLIT,
    )
    configure(instance, base_property_overrides=overrides)
    scalars = {
        "Opacity": source["color"][3],
        "Cutoff": source["alpha_cutoff"] if source["alpha"] == "mask" else 0,
        "Metallic": source["metallic"],
        "Roughness": source["roughness"],
        "NormalStrength": source["normal_strength"] if "normal" in source["images"] else 0,
        "Tinted": source["tinted"],
        "Unlit": source["unlit"],
    }
    vectors = {
        "BaseColor": source["color"][:3],
        "Emissive": source["emissive"],
        "UVScale": [*source["uv_scale"], 0.0],
        "UVOffset": [*source["uv_offset"], 0.0],
    }
    # These three return False whatever happens.
    for parameter, value in scalars.items():
        LIBRARY.set_material_instance_scalar_parameter_value(instance, parameter, float(value))
    for parameter, rgb in vectors.items():
        LIBRARY.set_material_instance_vector_parameter_value(
            instance, parameter, unreal.LinearColor(*rgb, 1.0)
        )
    for role, texture in maps.items():
        LIBRARY.set_material_instance_texture_parameter_value(instance, MAP_PARAMETERS[role], texture)
    LIBRARY.update_material_instance(instance)
    return instance
