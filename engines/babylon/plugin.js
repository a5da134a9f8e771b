// What makes one of Babylon.js's standard or PBR materials play a bake.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { MaterialPluginBase } from "@babylonjs/core/Materials/materialPluginBase.js";
import { RawTexture2DArray } from "@babylonjs/core/Materials/Textures/rawTexture2DArray.js";
import { INSTANCE_VECTORS } from "../web/batch.js";
import { splitClock } from "../web/clock.js";
import { LOOKUP_ATTRIBUTE } from "../web/kit.js";
import { samplerName } from "../web/shader.js";
import { FRAGMENT_INPUTS_GLSL, playStatements, VERTEX_INPUTS_GLSL } from "../web/vertex.js";

/** @import { Material, Scene } from "@babylonjs/core" */

/** Each of the decoder's values: its name, its type, the define under which Babylon has it, and where. */
const PLAYED_VALUES = [
    ["n", "vec3", "NORMAL", "normalUpdated"],
    ["t", "vec3", "TANGENT", "tangentUpdated.xyz"],
    ["color", "vec4", "VERTEXCOLOR", "colorUpdated"],
    ["uv", "vec2", "UV1", "uvUpdated"],
];

/** @param {string} play */
function babylonMain(play) {
    const before = PLAYED_VALUES.map(
        ([name, type, define, value]) =>
            `${type} meshkiln_${name} = ${type}(0.0);\n#ifdef ${define}\nmeshkiln_${name} = ${value};\n#endif\n`,
    );
    const after = PLAYED_VALUES.map(
        ([name, , define, value]) => `#ifdef ${define}\n${value} = meshkiln_${name};\n#endif\n`,
    );
    return `vec3 meshkiln_p = positionUpdated;
mat4 meshkiln_instance = mat4(1.0);
#ifdef THIN_INSTANCES
meshkiln_instance = world * mat4(world0, world1, world2, world3);
#endif
${before.join("")}${play}${after.join("")}positionUpdated = meshkiln_p;
`;
}

// The first tint is the standard material's, the second PBR's.
const BABYLON_FRAGMENT = {
    CUSTOM_FRAGMENT_DEFINITIONS: FRAGMENT_INPUTS_GLSL,
    CUSTOM_FRAGMENT_UPDATE_DIFFUSE: "baseColor.rgb *= vMeshkilnTint.rgb;",
    CUSTOM_FRAGMENT_UPDATE_ALBEDO: "surfaceAlbedo *= vMeshkilnTint.rgb;",
    CUSTOM_FRAGMENT_BEFORE_LIGHTS: `
#ifdef ALPHABLEND
alpha *= vMeshkilnTint.a;
#else
if (meshkiln_is_faded_out()) discard;
#endif
`,
};

/**
 * Babylon tells compiled shaders apart by their defines alone, so one of those is a hash of the decoder.
 * @param {string} text
 */
function hashOf(text) {
    return (
        [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5) >>>
        1
    );
}

export class BakePlugin extends MaterialPluginBase {
    /**
     * @param {Material} material
     * @param {object} player
     * @param {Pick<import("../web/kit.js").Bake, "manifest" | "glsl">} player.bake
     * @param {RawTexture2DArray[]} player.textures named after their samplers
     * @param {{clock: number}} player.crowd
     * @param {boolean} tinted
     */
    constructor(material, { bake, textures, crowd }, tinted) {
        const main = babylonMain(playStatements(bake.manifest, "view * meshkiln_instance", tinted));
        super(material, "Meshkiln", 100, { MESHKILN_DECODER: hashOf(bake.glsl + main) }, false);
        this.vertexCode = {
            CUSTOM_VERTEX_DEFINITIONS: bake.glsl + VERTEX_INPUTS_GLSL,
            CUSTOM_VERTEX_UPDATE_POSITION: main,
        };
        this.textures = textures;
        this.crowd = crowd;
        this.doNotSerialize = true;
        this.registerForExtraEvents = true;
        this._pluginManager._addPlugin(this);
        this._enable(true);
    }

    getClassName() {
        return "MeshkilnPlugin";
    }

    /** The clock is outside the material's uniform buffer, which a frozen material does not update. */
    getUniforms() {
        return { externalUniforms: ["meshkiln_clock"] };
    }

    /** @param {string[]} samplers */
    getSamplers(samplers) {
        samplers.push(...this.textures.map((texture) => texture.name));
    }

    /** @param {string[]} attributes */
    getAttributes(attributes) {
        attributes.push(LOOKUP_ATTRIBUTE, ...INSTANCE_VECTORS.map((name) => `meshkiln_${name}`));
    }

    /** @type {MaterialPluginBase["hardBindForSubMesh"]} */
    hardBindForSubMesh(uniforms, _scene, _engine, { effect }) {
        for (const texture of this.textures) uniforms.setTexture(texture.name, texture);
        effect?.setArray2("meshkiln_clock", splitClock(this.crowd.clock));
    }

    /** @param {string} stage */
    getCustomCode(stage) {
        return stage === "vertex" ? this.vertexCode : BABYLON_FRAGMENT;
    }
}

/**
 * @param {import("../web/textures.js").TextureArray} array
 * @param {Scene} scene
 */
export function createBabylonTexture({ name, texels, width, height, layers }, scene) {
    const type =
        texels instanceof Float32Array
            ? Constants.TEXTURETYPE_FLOAT
            : texels instanceof Uint16Array
              ? Constants.TEXTURETYPE_HALF_FLOAT
              : Constants.TEXTURETYPE_UNSIGNED_BYTE;
    const [format, sampling] = [Constants.TEXTUREFORMAT_RGBA, Constants.TEXTURE_NEAREST_SAMPLINGMODE];
    const texture = new RawTexture2DArray(
        texels,
        width,
        height,
        layers,
        format,
        scene,
        false,
        false,
        sampling,
        type,
    );
    texture.name = samplerName(name);
    return texture;
}
