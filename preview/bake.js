// A bake, decoded and ready to show. It holds nothing on the GPU, so loading one leaves the screen alone.

import { meshReader } from "../engines/web/glb.js";
import { variantsOf } from "../engines/web/manifest.js";
import { loadTextures } from "../engines/web/textures.js";
import { Glb } from "./glb.js";
import { decodeImages } from "./material.js";

/**
 * @typedef {object} Mesh
 * @property {Glb} glb
 * @property {import("./glb.js").Primitive[]} primitives
 * @property {(import("./material.js").MaterialImage | undefined)[]} images
 *
 * @typedef {{name: string, slots: number[][]}} Part
 * @typedef {{name: string, parts: number[], meshes: Mesh[]}} Outfit It has a mesh for each level of detail.
 *
 * @typedef {object} Bake
 * @property {import("./payload.js").Payload} payload
 * @property {import("../engines/web/textures.js").TextureSet} textures
 * @property {import("../engines/web/manifest.js").Clip[]} clips
 * @property {Part[]} parts
 * @property {Outfit[]} outfits at least one
 */

/**
 * The slots that follow the ordinary ones, and that every outfit has.
 * @param {import("./payload.js").Manifest} manifest
 * @returns {Part[]}
 */
function effectParts({ slots, effects }) {
    const [corners, particles] = [effects?.remesh?.slots ?? 0, effects?.sprite?.slots ?? 0];
    return [
        ...(corners ? [{ name: "Changing topology", slots: [[slots, corners]] }] : []),
        ...(particles ? [{ name: "Particles", slots: [[slots + corners, particles]] }] : []),
    ];
}

/**
 * @param {import("./payload.js").Payload} payload
 * @returns {Promise<Bake>}
 */
export async function loadBake(payload) {
    const { manifest, thinned, readFile } = payload;
    const { clips, parts: ordinary = [] } = manifest;
    const parts = [...ordinary, ...effectParts(manifest)];
    const readMesh = meshReader(readFile);
    const sharedImages = new Map();
    const loadMesh = async (/** @type {{mesh: string}} */ { mesh }) => {
        const glb = new Glb(await readMesh(mesh));
        return { glb, primitives: glb.primitives(), images: await decodeImages(glb, sharedImages) };
    };
    const loadingOutfits = variantsOf(manifest).map(async ({ name, parts: worn, levels }) => ({
        name,
        parts: [...parts.keys()].filter((part) => !worn || part >= ordinary.length || worn.includes(part)),
        meshes: await Promise.all(levels.map(loadMesh)),
    }));
    const [textures, ...outfits] = await Promise.all([
        loadTextures(thinned ?? manifest, readFile),
        ...loadingOutfits,
    ]);
    return { payload, textures, clips, parts, outfits };
}

/**
 * Finds in one bake's clips, outfits or parts the namesake of another's. Returns -1 if there is none.
 * @param {readonly {name: string}[]} from
 * @param {number} index
 * @param {readonly {name: string}[]} to
 */
export function namesake(from, index, to) {
    const { name } = from[index];
    return to[index]?.name === name ? index : to.findIndex((each) => each.name === name);
}
