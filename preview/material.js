// A glTF material as the uniforms of the preview's shader.

import { createTexture } from "./gl.js";
import { MATERIAL_MAPS } from "./shaders.js";

/**
 * @typedef {import("./glb.js").Glb} Glb
 * @typedef {import("./bake.js").Mesh} Mesh
 * @typedef {{name: string, bytes: number, bitmap: ImageBitmap}} MaterialImage
 * @typedef {{uniforms: import("./gl.js").Uniforms, uvSets: number[], blended: boolean, doubleSided: boolean}} Material
 */

/**
 * An image that the browser cannot decode, such as a DDS, is left undefined and its map is not applied.
 * @param {Glb} glb
 * @param {Map<string, Promise<MaterialImage | undefined>>} shared by a bake's meshes, by file name
 * @returns {Promise<(MaterialImage | undefined)[]>}
 */
export function decodeImages(glb, shared) {
    const decode = async (/** @type {any} */ { name, bufferView }, /** @type {number} */ index) => {
        if (bufferView === undefined) return undefined;
        const blob = new Blob([/** @type {BlobPart} */ (glb.bufferView(bufferView))]);
        const bitmap = await createImageBitmap(blob, {
            premultiplyAlpha: "none",
            colorSpaceConversion: "none",
        }).catch(() => undefined);
        return bitmap && { name: name || `image ${index}`, bytes: blob.size, bitmap };
    };
    const decodeOnce = (/** @type {any} */ image, /** @type {number} */ index) => {
        const file = image.extras?.file;
        const decoded = shared.get(file) ?? decode(image, index);
        if (file) shared.set(file, decoded);
        return decoded;
    };
    return Promise.all((glb.json.images ?? []).map(decodeOnce));
}

/**
 * See `_uv` in the shader.
 * @param {any} transform KHR_texture_transform
 * @param {boolean} secondSet
 */
function uvUniform({ offset = [0, 0], rotation = 0, scale = [1, 1] }, secondSet) {
    const [c, s] = [Math.cos(rotation), Math.sin(rotation)];
    const rows = [
        [c * scale[0], s * scale[1]],
        [-s * scale[0], c * scale[1]],
    ];
    return [...rows.flatMap((row) => (secondSet ? [0, 0, ...row] : [...row, 0, 0])), ...offset, 1, 0];
}

/** The materials of one bake, whose meshes share their textures. */
export class Materials {
    #gl;
    #blank;
    /** @type {Map<MaterialImage, Map<string, import("./gl.js").Texture>>} By sampler and colour space. */
    #uploads = new Map();

    /** @param {WebGL2RenderingContext} gl */
    constructor(gl) {
        this.#gl = gl;
        this.#blank = createTexture(gl, gl.TEXTURE_2D);
        gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 1, 1);
    }

    dispose() {
        const textures = [...this.#uploads.values()].flatMap((uploads) => [...uploads.values()]);
        for (const { handle } of [this.#blank, ...textures]) this.#gl.deleteTexture(handle);
    }

    /**
     * @param {Mesh} mesh
     * @param {number} index
     * @param {boolean} isColour
     */
    #texture({ glb: { json }, images }, index, isColour) {
        const gl = this.#gl;
        const { source, sampler, extensions } = json.textures[index];
        const image = images[source ?? extensions?.EXT_texture_webp?.source];
        if (!image) return undefined;
        const uploads = this.#uploads.get(image) ?? new Map();
        this.#uploads.set(image, uploads);
        const { wrapS = gl.REPEAT, wrapT = gl.REPEAT, magFilter = gl.LINEAR } = json.samplers?.[sampler] ?? {};
        const key = [wrapS, wrapT, magFilter, isColour].join();
        if (!uploads.has(key)) {
            uploads.set(key, createTexture(gl, gl.TEXTURE_2D));
            gl.texImage2D(
                gl.TEXTURE_2D,
                0,
                isColour ? gl.SRGB8_ALPHA8 : gl.RGBA8,
                gl.RGBA,
                gl.UNSIGNED_BYTE,
                image.bitmap,
            );
            gl.generateMipmap(gl.TEXTURE_2D);
            gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
            gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, magFilter);
            gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrapS);
            gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrapT);
        }
        return uploads.get(key);
    }

    /**
     * @param {Mesh} mesh
     * @param {number | undefined} index
     * @returns {Material}
     */
    get(mesh, index) {
        const plain = {
            pbrMetallicRoughness: {
                baseColorFactor: [0.7, 0.7, 0.7, 1],
                metallicFactor: 0,
                roughnessFactor: 0.6,
            },
        };
        const material = index === undefined ? plain : mesh.glb.json.materials[index];
        const {
            pbrMetallicRoughness: pbr = {},
            normalTexture,
            occlusionTexture,
            emissiveTexture,
            alphaMode,
        } = material;
        const blended = alphaMode === "BLEND";
        /** @type {import("./gl.js").Uniforms} */
        const uniforms = {
            base_factor: pbr.baseColorFactor ?? [1, 1, 1, 1],
            metallic_factor: pbr.metallicFactor ?? 1,
            roughness_factor: pbr.roughnessFactor ?? 1,
            emissive_factor: material.emissiveFactor ?? [0, 0, 0],
            bump_scale: normalTexture?.scale ?? 1,
            occlusion_strength: occlusionTexture?.strength ?? 1,
            alpha_cutoff: alphaMode === "MASK" || blended ? (material.alphaCutoff ?? 0.5) : 0,
            unlit: Boolean(material.extensions?.KHR_materials_unlit),
            blended,
        };
        /** @type {number[]} */
        const uvSets = [];
        [
            pbr.baseColorTexture,
            pbr.metallicRoughnessTexture,
            normalTexture,
            occlusionTexture,
            emissiveTexture,
        ].forEach((use, i) => {
            const map = MATERIAL_MAPS[i];
            const texture = use && this.#texture(mesh, use.index, map === "base" || map === "emissive");
            const transform = use?.extensions?.KHR_texture_transform ?? {};
            const set = transform.texCoord ?? use?.texCoord ?? 0;
            if (texture && !uvSets.includes(set)) uvSets.push(set);
            uniforms[`${map}_map`] = texture ?? this.#blank;
            uniforms[`${map}_uv`] = texture ? uvUniform(transform, set !== uvSets[0]) : new Float32Array(12);
        });
        return { uniforms, uvSets, blended, doubleSided: Boolean(material.doubleSided) };
    }
}
