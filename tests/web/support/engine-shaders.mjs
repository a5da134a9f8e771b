// Turns each kit's own vertex code into a GLSL ES program for feedback.js.
//
// Every program has the attributes position, normal, tangent, lookup, cursor, other and before, and the outputs
// p, n and t. `cursor` and `other` are as the players set them; for shaders that keep time they are
// (clip, seconds, 0, fade) instead. Each function also says which file goes in which sampler, as the kit binds it.
//
// Given `shading`, the Unity, Unreal and Cocos programs take the mesh's UV in `tangent` and its colour in `before`,
// and return the UV and alpha in n and the colour in t. Their screens leave cards as they lie in the mesh.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { repository } from "./browser.mjs";

const ATTRIBUTES = ["position", "normal", "tangent", "lookup", "cursor", "other", "before"];
const GLSL_HEAD = `#version 300 es
    in vec3 position, normal, tangent;
    in vec2 lookup;
    in vec4 cursor, other;
    out vec3 p, n, t;`;
const HLSL_TYPES = `
    struct In { float3 position : A0; float3 normal : A1; float3 tangent : A2; float2 lookup : A3;
                float4 cursor : A4; float4 other : A5; float4 before : A6; };
    struct Out { float3 p : B0; float3 n : B1; float3 t : B2; float3 previous : B3; };`;

/** Of the kits whose characters sleep: now, a frame ago, and its period. */
export const CLOCK = [0.125, 0.0625, 512];

const read = (folder, name) => readFileSync(path.join(folder, name), "utf8");
const pairs = (text, pattern) => [...text.matchAll(pattern)].map(([, a, b]) => [a, b]);

/** What a web kit holds as CORE_GLSL. */
export const core = {
    texel: read(repository, "engines/core/texel.glsl"),
    decoder: read(repository, "engines/core/effects.glsl") + read(repository, "engines/core/meshkiln.glsl"),
};

/** File names by the identifier in their .meta files. */
function filesById(folder, pattern) {
    const metas = readdirSync(folder).filter((name) => name.endsWith(".meta"));
    return Object.fromEntries(metas.map((name) => [read(folder, name).match(pattern)[1], name.slice(0, -5)]));
}

export function hlslToGlsl(folder, source) {
    const [file, binary] = ["test.hlsl", "test.spv"].map((name) => path.join(folder, name));
    const run = (...words) => execFileSync(words[0], words.slice(1), { encoding: "utf8" });
    writeFileSync(file, source);
    const includes = `-I${path.join(repository, "tests/support/stand_ins/unity")}`;
    run("glslangValidator", "-D", "-V", "-S", "vert", "-e", "main", "--auto-map-bindings", includes, "-o", binary, file);
    const rename = (side, names) => names.flatMap((name, i) => ["--rename-interface-variable", side, `${i}`, name]);
    const names = [...rename("in", ATTRIBUTES), ...rename("out", ["p", "n", "t", "previous"])];
    const glsl = run("spirv-cross", binary, "--es", "--version", "300", "--glsl-emit-ubo-as-plain-uniforms", ...names);
    return glsl.replace(/SPIRV_Cross_Combined_?(\w+)SPIRV_Cross_DummySampler/g, "$1");
}

function generic(folder, manifest) {
    const textures = {};
    for (const [name, { pages }] of Object.entries(manifest.textures)) {
        pages[0].forEach((_, low) => (textures[`meshkiln_${name}${low ? "_low" : ""}`] = pages.map((page) => page[low])));
    }
    const source = `${GLSL_HEAD}
        ${read(folder, "figure.glsl")}
        vec3 at(vec4 given) {
            vec4 clip = meshkiln_clip(int(given.x));
            return meshkiln_clip_cursor(int(given.x), meshkiln_clip_time(given.y, clip.z, clip.w > 0.0));
        }
        void main() {
            p = position, n = normal, t = tangent;
            meshkiln_cross_fade(meshkiln_slot(lookup), at(cursor), at(other), cursor.w, p, n, t);
        }`;
    return { source, textures, keepsTime: true };
}

/** URP's motion-vector pass, on an object that is turned a quarter about Y. */
function unity(folder, _, shading) {
    const source = `#define MESHKILN_MOTION_PASS
        #include "figureUniversal.hlsl"
        ${HLSL_TYPES}
        Out main(In given) {
            unity_ObjectToWorld = float4x4(0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1);
            unity_WorldToObject = transpose(unity_ObjectToWorld);
            UNITY_MATRIX_V = unity_ObjectToWorld; // the screen's right is the object's -X
            _MeshkilnCursor = given.cursor;
            _MeshkilnOther = given.other;
            _MeshkilnPreviousCursor = given.cursor.w < 0 ? given.cursor : given.before;
            _MeshkilnPreviousOther = given.cursor.w < 0 ? given.other : given.before;
            MeshVertex v = {given.position, given.normal, float4(given.tangent, 1), given.before, given.tangent.xy, given.lookup};
            Fragment f = MotionVertex(v);
            Out result = {f.position, ${shading ? "float3(f.uv, f.color.a), f.color.rgb" : "f.normal, f.tangent.xyz"}, f.previous_position.xyz};
            return result;
        }`;
    const files = filesById(folder, /guid: (\w+)/);
    const bound = pairs(read(folder, readdirSync(folder).find((name) => name.endsWith(".mat"))), /_(figure_\w+):\s+m_Texture: .*guid: (\w+)/g);
    const textures = Object.fromEntries(bound.map(([name, guid]) => [name, [files[guid]]]));
    // Its uniforms become constants.
    const values = { _figureClock: `float4(${CLOCK}, 0)`, _BaseMap_ST: "float4(1, 1, 0, 0)", _Tinted: 0 };
    for (const name of ["figureDecode.hlsl", "figureSurface.hlsl"]) {
        const fix = (line, type, key) => (key in values ? `static const ${type} ${key} = ${values[key]};` : line);
        writeFileSync(path.join(folder, name), read(folder, name).replace(/^(float4?) (\w+);/gm, fix));
    }
    return { source: hlslToGlsl(folder, source), textures, bottomUp: true, place: ([x, y, z]) => [z, y, -x], previous: true };
}

/** The Custom node's body. glslang cannot call a struct that holds textures, so its members become globals. */
function unreal(folder, _, shading) {
    const { textures: bound } = JSON.parse(read(folder, "figure.unreal.json"));
    const code = read(folder, "figure.hlsl").replace(/^MeshkilnBake bake;|^bake\.\w+_image = \w+_map;|\bbake\./gm, "");
    const [, declaration, body] = code.match(/^struct MeshkilnBake {(.*?)^};(.*)/ms);
    const source = `${declaration}
        float3 CustomExpression(In given, inout float3 OutNormal, inout float3 OutTangent, inout float4 OutColor,
                                inout float2 OutUV) {
            float3 Position = given.position, Normal = given.normal, ScreenRight = float3(2, 0, 0), ScreenUp = float3(0, 0, 2);
            float2 Lookup = given.lookup, UV = given.tangent.xy;
            float4 Color = given.before;
            float StartTime = 10, FadeSeconds = given.cursor.w > 0 ? 0.25 / (1 - given.cursor.w) : 0, Time = 10.25;
            float Clip = given.cursor.x, Speed = 2, Offset = given.cursor.y - 0.5, Loop = -1;
            float FromClip = given.other.x, FromSpeed = -1, FromOffset = given.other.y + 0.25, FromLoop = -1;
            ${body}
        }
        Out main(In given) {
            Out result = (Out)0;
            float4 color = 0;
            float2 uv = 0;
            result.p = given.position + CustomExpression(given, result.n, result.t, color, uv);
            ${shading ? "result.n = float3(uv, color.a), result.t = color.rgb;" : ""}
            return result;
        }`;
    const textures = Object.fromEntries(bound.map(({ name, file }) => [`${name}_image`, [file]]));
    return { source: hlslToGlsl(folder, HLSL_TYPES + source), textures, keepsTime: true };
}

/** The include's pose at given cursors, less what only Godot's language has. tests/godot runs the rest. */
function godot(folder) {
    const include = read(folder, "figure.gdshaderinc")
        .replace(/^varying .*/gm, "")
        .replace(/^(uniform [\w ]+?) :.*/gm, "$1;");
    const source = `${GLSL_HEAD}
        ${include}
        void main() {
            vec2 UV2 = lookup, uv;
            vec4 CUSTOM0 = vec4(0, 0, lookup), color;
            p = position, n = normal, t = tangent;
            meshkiln_pose(meshkiln_slot(MESHKILN_LOOKUP), cursor, other.xyz, mat3(1), p, n, t, color, uv);
        }`;
    const scene = read(folder, "figure.tscn");
    const files = Object.fromEntries(pairs(scene, /path="(.*)" id="(\w+)"/g).map((pair) => pair.reverse()));
    const bound = pairs(scene, /shader_parameter\/(\w+) = ExtResource\("(\w+)"\)/g);
    return { source, textures: Object.fromEntries(bound.map(([name, id]) => [name, [files[id]]])) };
}

/** The surface shader's vertex hook. */
function cocos(folder, _, shading) {
    const chunk = read(folder, "figure-vertex.chunk")
        .replace(/uniform MeshkilnTime {.*?};/s, `const vec4 meshkiln_clock = vec4(${CLOCK[0]}, ${CLOCK[2]}, 0, 0);`)
        .replace("in vec4 a_meshkiln_shade;", "const vec4 a_meshkiln_shade = vec4(0);");
    const source = `#version 300 es
        #define USE_INSTANCING 1
        #define USE_CUSTOM_DATA 0
        #define CC_SURFACES_USE_TANGENT_SPACE 1
        #define CC_SURFACES_USE_VERTEX_COLOR 1
        #define a_meshkiln_cursor cursor
        #define a_meshkiln_other other
        in vec3 position, normal, tangent;
        in vec2 lookup;
        in vec4 before;
        out vec3 p, n, t;
        struct SurfacesStandardVertexIntermediate { vec4 position; vec3 normal; vec4 tangent, color; vec2 texCoord, texCoord1; };
        const mat4 cc_matView = mat4(0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1);
        void CCGetWorldMatrix(out mat4 world) { world = transpose(cc_matView); }
        ${chunk}
        void main() {
            SurfacesStandardVertexIntermediate v =
                SurfacesStandardVertexIntermediate(vec4(position, 1), normal, vec4(tangent, 1), before, tangent.xy, lookup);
            SurfacesVertexModifyLocalSharedData(v);
            p = v.position.xyz, ${shading ? "n = vec3(v.texCoord, v.color.a), t = v.color.rgb" : "n = v.normal, t = v.tangent.xyz"};
        }`;
    const files = filesById(folder, /"uuid": "(.*?)"/);
    const names = read(folder, "figureMaterials.ts").match(/TEXTURE_NAMES = \[(.*?)]/s)[1].match(/\w+/g);
    const references = JSON.parse(read(folder, "figure.prefab"))[2].textures;
    return { source, textures: Object.fromEntries(names.map((name, i) => [name, [files[references[i].__uuid__.split("@")[0]]]])) };
}

export const shaders = { generic, unity, unreal, godot, cocos };

const FIND_CURSOR = `
    float time = meshkiln_clip_time(lookup.x, position.z, lookup.y > 0.0);
    p = meshkiln_step(meshkiln_cursor(position, time), time, other.x, other.y);
    p = meshkiln_step(p, time, other.z, other.w);`;

/** Programs that put a cursor in p. `position` is the clip, `lookup` (seconds, loop), and `other` two steps. */
export const cursorShaders = {
    generic: (folder) => `${GLSL_HEAD}\n${read(folder, "figure.glsl")}\nvoid main() { ${FIND_CURSOR} }`,
    unity: (folder) =>
        hlslToGlsl(
            folder,
            `#include "figureDecode.hlsl"
            ${HLSL_TYPES}
            float3 find_cursor(float3 position, float2 lookup, float4 other) { float3 p; ${FIND_CURSOR} return p; }
            Out main(In given) {
                Out result = (Out)0;
                result.p = find_cursor(given.position, given.lookup, given.other);
                return result;
            }`,
        ),
};
