// Turns the pages of a bake into one array texture each, so that a shader needs few samplers however many
// pages there are.

import { readPicture } from "./images.js";

/**
 * @typedef {import("./manifest.js").Manifest} Manifest
 * @typedef {import("./images.js").Picture} Picture
 * @typedef {(path: string) => Promise<Uint8Array>} ReadFile
 *
 * @typedef {Picture & {name: string, layers: number, lowLayer: number}} TextureArray
 *     In split16 the low bytes are the layers from `lowLayer` on; otherwise that is 0.
 * @typedef {{framesPerLayer: number, arrays: TextureArray[]}} TextureSet
 */

export const TEXTURE_NAMES = ["bone", "skin", "position", "normal", "tangent", "effects"];

/**
 * @param {Manifest} manifest
 * @param {string} name of an animated texture
 * @returns {{width: number, rows_per_frame: number}}
 */
export function frameLayout(manifest, name) {
    return /** @type {any} */ (name === "bone" ? manifest.bones : manifest);
}

/**
 * Layers are all of one size, so the frames are dealt out evenly and not as the pages hold them: a short last
 * page would otherwise cost as much as a full one.
 * @param {Manifest} manifest
 */
function planLayers(manifest) {
    const frames = manifest.clips.reduce(
        (end, clip) => Math.max(end, clip.first_frame + clip.frame_count),
        1,
    );
    const layers = Math.ceil(frames / manifest.frames_per_page);
    return { layers, framesPerLayer: Math.ceil(frames / layers) };
}

/**
 * @param {Manifest} manifest
 * @param {string} name
 * @param {(path: string) => Promise<Picture>} pictureAt
 * @returns {Promise<TextureArray>}
 */
async function loadAnimated(manifest, name, pictureAt) {
    const { pages, precision } = manifest.textures[name];
    const { width, rows_per_frame: rows } = frameLayout(manifest, name);
    const { layers, framesPerLayer } = planLayers(manifest);
    const planes = precision === "split16" ? 2 : 1;
    const planeLength = width * rows * 4 * framesPerLayer * layers;
    const pageLength = width * rows * 4 * manifest.frames_per_page;
    const Texels = precision === "half" ? Uint16Array : precision === "float" ? Float32Array : Uint8Array;
    const texels = new Texels(planeLength * planes);

    const loads = pages.flatMap((files, page) =>
        files.map(async (path, plane) => {
            const picture = await pictureAt(path);
            const fits = picture.width === width && page * pageLength + picture.texels.length <= planeLength;
            if (!fits || !(picture.texels instanceof Texels)) {
                throw new Error(`${path} does not match the manifest`);
            }
            texels.set(picture.texels, plane * planeLength + page * pageLength);
        }),
    );
    await Promise.all(loads);
    const lowLayer = (planes - 1) * layers;
    return { name, width, height: framesPerLayer * rows, layers: layers * planes, lowLayer, texels };
}

/**
 * A table of bytes, whose pages are all of one size.
 * @param {Manifest} manifest
 * @param {string} name
 * @param {(path: string) => Promise<Picture>} pictureAt
 * @returns {Promise<TextureArray>}
 */
async function loadTable(manifest, name, pictureAt) {
    const { pages } = manifest.textures[name];
    const pictures = await Promise.all(pages.map(([path]) => pictureAt(path)));
    const { width, height } = pictures[0];
    const texels = new Uint8Array(4 * width * height * pages.length);
    pictures.forEach((picture, page) => {
        if (picture.width !== width || picture.height !== height) {
            throw new Error(`${pages[page][0]} does not match the manifest`);
        }
        texels.set(picture.texels, 4 * width * height * page);
    });
    return { name, width, height, layers: pages.length, lowLayer: 0, texels };
}

/**
 * @param {Manifest} manifest
 * @param {ReadFile} readFile
 * @param {typeof readPicture} [decode]
 * @returns {Promise<TextureSet>}
 */
export async function loadTextures(manifest, readFile, decode = readPicture) {
    const pictureAt = async (/** @type {string} */ path) => decode(await readFile(path), path);
    const loads = TEXTURE_NAMES.filter((name) => name in manifest.textures).map((name) =>
        (["skin", "effects"].includes(name) ? loadTable : loadAnimated)(manifest, name, pictureAt),
    );
    return { framesPerLayer: planLayers(manifest).framesPerLayer, arrays: await Promise.all(loads) };
}

/**
 * @param {TextureSet} textures
 * @param {number} limit the GPU's largest texture side
 */
export function checkTextureSizes(textures, limit) {
    const side = Math.max(...textures.arrays.flatMap(({ width, height }) => [width, height]));
    if (side > limit) {
        throw new Error(
            `a texture is ${side} texels long, too much for this GPU; bake with --max-size ${limit}`,
        );
    }
}
