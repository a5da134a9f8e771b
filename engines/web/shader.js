// States a bake's numbers and samplers between the files of engines/core, which hold all the arithmetic.
// The numbers are constants, so the shader keeps only the code that this bake needs, and an engine has nothing to
// bind but the samplers. src/kits/decoder_source.c states the same for the other kits.

import { TEXTURE_NAMES } from "./textures.js";

/** @param {string} texture */
export function samplerName(texture) {
    return `meshkiln_${texture}_pages`;
}

/** @param {number} value */
function glslFloat(value) {
    return Number(value).toExponential();
}

/** @param {number[]} values */
function glslVector(values) {
    return `vec3(${values.map(glslFloat).join(", ")})`;
}

/** The fields of the records in each part of a manifest's `effects`. */
const EFFECT_FIELDS = {
    remesh: ["position", "normal", "motion", "color", "uv"],
    sprite: ["position", "color", "size"],
    color: ["color", "alpha"],
};

/** @param {import("./manifest.js").Manifest} manifest */
function declareEffectVectors({ effects, space }) {
    const fields = Object.entries(EFFECT_FIELDS).flatMap(([part, names]) =>
        names.flatMap((field) => {
            const { texels = 0, scale = [0, 0, 0], bias = [0, 0, 0] } = effects?.[part]?.[field] ?? {};
            const name = `MESHKILN_${part}_${field}`.toUpperCase();
            return [
                `const int ${name}_TEXELS = ${Number(texels)};`,
                `const vec3 ${name}_SCALE = ${glslVector(scale)};`,
                `const vec3 ${name}_BIAS = ${glslVector(bias)};`,
            ];
        }),
    );
    const axes = ["RIGHT", "UP"].map((name, column) => {
        const axis = space.from_gltf.map((row) => row[column]);
        return `const vec3 MESHKILN_CARD_${name} = ${glslVector(axis.map((x) => x / Math.hypot(...axis)))};`;
    });
    return [...fields, ...axes];
}

/**
 * @param {import("./manifest.js").Manifest} manifest
 * @param {number} framesPerLayer
 */
function declareConstants(manifest, framesPerLayer) {
    const bones = manifest.bones ?? {};
    const effects = manifest.effects ?? {};
    const flags = {
        BONE_MODE: bones.count > 0,
        FLIP_V: false, // the web reads every mesh as glTF, whatever the target engine does
        NORMALS: bones.normals ?? "normal" in manifest.textures,
        TANGENTS: bones.tangents ?? "tangent" in manifest.textures,
        CARDS: effects.sprite?.cards,
        SLOT_COLORS: effects.color,
        SLOT_VISIBILITY: effects.visibility,
    };
    const counts = {
        WIDTH: manifest.width,
        ROWS_PER_FRAME: manifest.rows_per_frame,
        FRAMES_PER_PAGE: framesPerLayer,
        BONE_COUNT: bones.count,
        BONE_TEXELS: bones.texels,
        BONE_WIDTH: bones.width,
        BONE_ROWS_PER_FRAME: bones.rows_per_frame,
        SKIN_WIDTH: bones.skin_width,
        POINT_TEXELS: bones.point_texels,
        RESIDUE_SLOTS: bones.residue_slots,
        INFLUENCES: bones.influences,
        INLINE_INFLUENCES: bones.inline_influences,
        INDEX_BITS: bones.index_bits,
        SLOTS: manifest.slots,
        EFFECTS_WIDTH: effects.width,
        EFFECTS_ROWS_PER_PAGE: effects.rows_per_page,
        REMESH_RUNS: effects.remesh?.runs,
        REMESH_SLOTS: effects.remesh?.slots,
        INDEX_TEXELS: effects.remesh?.index_texels,
        SPRITE_RUNS: effects.sprite?.runs,
    };
    const vectors = ["translation_scale", "translation_bias", "point_scale", "point_bias"];
    return [
        ...Object.entries(flags).map(([name, flag]) => `const bool MESHKILN_${name} = ${Boolean(flag)};`),
        ...Object.entries(counts).map(
            ([name, count]) => `const int MESHKILN_${name} = ${Number(count ?? 0)};`,
        ),
        ...vectors.map(
            (key) => `const vec3 MESHKILN_${key.toUpperCase()} = ${glslVector(bones[key] ?? [0, 0, 0])};`,
        ),
        `const float MESHKILN_STRETCH_SCALE = ${glslFloat(bones.stretch_scale ?? 0)};`,
        ...declareEffectVectors(manifest),
    ];
}

/**
 * @param {import("./manifest.js").Manifest} manifest
 * @param {string} name
 * @param {import("./textures.js").TextureArray | undefined} array
 */
function declareTexture(manifest, name, array) {
    const signature = `vec3 meshkiln_${name}_texel(ivec3 at)`;
    if (!array) return `${signature} { return vec3(0.0, 0.0, 0.0); }`;
    const { scale, bias } = manifest.textures[name];
    const fetch = (/** @type {string} */ at) => `texelFetch(${samplerName(name)}, ${at}, 0).rgb`;
    const rgb = array.lowLayer
        ? `meshkiln_split16(${fetch("at")}, ${fetch(`at + ivec3(0, 0, ${array.lowLayer})`)})`
        : fetch("at");
    return `uniform highp sampler2DArray ${samplerName(name)};
${signature} {
    vec3 rgb = ${rgb};
    return meshkiln_value(rgb, ${glslVector(scale)}, ${glslVector(bias)});
}`;
}

/**
 * The GLSL that decodes one bake.
 * @param {import("./manifest.js").Manifest} manifest
 * @param {import("./textures.js").TextureSet} textures
 * @param {typeof import("./core.js").CORE_GLSL} core
 */
export function decoderSource(manifest, { framesPerLayer, arrays }, core) {
    return [
        core.texel,
        ...declareConstants(manifest, framesPerLayer),
        ...TEXTURE_NAMES.map((name) =>
            declareTexture(
                manifest,
                name,
                arrays.find((array) => array.name === name),
            ),
        ),
        core.decoder,
    ].join("\n");
}
