"""The kits' shaders through glslang."""

import re
import subprocess

import pytest
from bakes import Model, strip


@pytest.fixture
def kit(meshkiln, tmp_path):
    model = Model()
    model.slide(model.mesh(*strip(40)), by=(1, 2, 3)).save(tmp_path / "Kit.gltf")

    def bake(target, *flags):
        meshkiln("bake", "Kit.gltf", "-o", "kit", "--target", target, "--no-preview", *flags)
        return tmp_path / "kit"

    return bake


def compile_shader(path, source, *flags):
    path.write_text(source)
    done = subprocess.run(["glslangValidator", *flags, path], cwd=path.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_every_unity_pass_compiles(kit, root):
    folder = kit("unity", "--mode", "bone", "--tangents")
    passes = re.findall(
        r'"LightMode" = "(\w+)".*?PROGRAM(.*?)\bEND', (folder / "Kit.shader").read_text(), re.S
    )
    universal = ["UniversalForwardOnly", "ShadowCaster", "DepthOnly", "DepthNormalsOnly", "MotionVectors"]
    assert [mode for mode, _ in passes] == [
        *universal,
        "ForwardBase",
        "ForwardAdd",
        "ShadowCaster",
        "MotionVectors",
    ]
    flags = ["-D", "-V", "-Od", "--auto-map-bindings", f"-I{root}/tests/support/stand_ins/unity"]
    flags += ["-DUNITY_VERSION=60010000", "-DINSTANCING_ON", "-DSHADOWS_SHADOWMASK"]
    for _, source in passes:
        # The last keyword of each set, but the one that leaves code out.
        keywords = set(
            re.findall(r"#pragma (?:multi_compile|shader_feature)\w* (?:\w+ )*(_?[A-Z]\w+)\n", source)
        )
        defines = [f"-D{keyword}" for keyword in sorted(keywords - {"_DITHER_OFF", "SHADOWS_SHADOWMASK"})]
        for stage, entry in re.findall(r"#pragma (vert|frag)\w+ (\w+)", source):
            compile_shader(folder / "pass.hlsl", source, *flags, *defines, "-S", stage, "-e", entry)


def test_every_unity_fragment_stage_knows_its_instance(kit):
    folder = kit("unity")
    code = (folder / "KitUniversal.hlsl").read_text() + (folder / "KitBuiltIn.hlsl").read_text()
    first_lines = re.findall(r"Fragment\(Fragment f.*\n{\n +(.*)", code)
    assert first_lines == ["UNITY_SETUP_INSTANCE_ID(f);"] * 7


@pytest.mark.parametrize("start", ["#define SHADERGRAPH_PREVIEW", '#include "Common.hlsl"'])
def test_the_shader_graph_function_compiles(kit, root, start):
    folder = kit("unity")
    source = f"""{start}
        #include "KitCharacter.hlsl"
        float4 main(float4 given : POSITION) : SV_POSITION {{
            float3 p, n, t; float4 color, tint, custom; float2 uv;
            MeshkilnCharacter_float(given.xy, given.xyz, given.xyz, given.xyz, given, given.xy,
                                    p, n, t, color, uv, tint, custom);
            return float4(p, 1) + tint;
        }}"""
    flags = ["-D", "-V", "-Od", "--auto-map-bindings", f"-I{root}/tests/support/stand_ins/unity"]
    compile_shader(folder / "graph.hlsl", source, *flags, "-S", "vert", "-e", "main")


@pytest.mark.parametrize("version", ["300 es", "330", "450"])
def test_the_generic_include_compiles(kit, version):
    folder = kit("generic", "--precision", "split16", "--max-size", 16)
    compile_shader(
        folder / "test.vert", f"#version {version}\n{(folder / 'Kit.glsl').read_text()}void main() {{}}"
    )


def test_no_name_ends_in_one_of_cocos_macros(kit):
    """Its effect compiler would expand them there."""
    folder = kit("cocos")
    code = "".join(
        (folder / name).read_text() for name in ("Kit.effect", "Kit-vertex.chunk", "Kit-fragment.chunk")
    )
    assert re.findall(r"\w+(?:clip|lerp|equalf)\s*\(", code) == []


def test_the_cocos_fragment_hooks_compile(kit):
    folder = kit("cocos")
    programs = dict(re.findall(r"CCProgram ([\w-]+) %{(.*?)}%", (folder / "Kit.effect").read_text(), re.S))
    hooks = programs["surface-fragment"].replace(
        "#include <./Kit-fragment>", (folder / "Kit-fragment.chunk").read_text()
    )
    switches = set(re.findall(r"#if (\w+)", hooks))
    engine = """
        precision highp float;
        in vec2 FSInput_texcoord;
        in vec3 FSInput_worldNormal, FSInput_worldTangent;
        in vec4 FSInput_vertexColor;
        in float FSInput_mirrorNormal;
        vec3 SRGBToLinear(vec3 color) { return color * color; }
        void main() {}
    """
    for value in (0, 1):
        source = f"#version 300 es\n{engine}{programs['constants']}{hooks}"
        compile_shader(folder / "test.frag", source, "-l", *(f"-D{name}={value}" for name in switches))
