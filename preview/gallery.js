// The view of the textures themselves.

import { frameLayout } from "../engines/web/textures.js";
import { byId, bytesText, countText, element, fill, nameTag } from "./dom.js";

const LARGEST_THUMBNAIL = 1024;
/** @type {Record<string, number>} */
const GPU_BYTES_A_TEXEL = { "8bit": 4, split16: 8, half: 8, float: 16 };

/** @param {number} bits */
function halfToNumber(bits) {
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    return (
        (bits & 0x8000 ? -1 : 1) * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction)
    );
}

/**
 * Bytes are shown as they are. Floats are stretched to fit, with zero as grey.
 * @param {import("../engines/web/textures.js").TextureArray} array
 */
function thumbnail({ width, height, layers, lowLayer, texels }) {
    const rows = height * (lowLayer || layers);
    const canvas = element("canvas", {
        width: Math.min(width, LARGEST_THUMBNAIL),
        height: Math.min(rows, LARGEST_THUMBNAIL),
    });
    const values = new Float32Array(canvas.width * canvas.height * 4).map((_, i) => {
        const x = Math.floor((((i >> 2) % canvas.width) * width) / canvas.width);
        const y = Math.floor((Math.floor((i >> 2) / canvas.width) * rows) / canvas.height);
        const value = texels[(y * width + x) * 4 + (i & 3)];
        return texels instanceof Uint16Array ? halfToNumber(value) : value;
    });
    const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-30);
    const shade = (/** @type {number} */ value) =>
        texels instanceof Uint8Array
            ? value
            : 128 + 127 * Math.sign(value) * Math.sqrt(Math.abs(value) / largest);
    const pixels = Uint8ClampedArray.from(values, (value, i) => ((i & 3) === 3 ? 255 : shade(value)));
    canvas.getContext("2d")?.putImageData(new ImageData(pixels, canvas.width), 0, 0);
    return canvas;
}

/**
 * @param {import("../engines/web/manifest.js").Manifest} manifest
 * @param {import("../engines/web/textures.js").TextureArray} array
 * @param {number} page
 */
function pageHeight(manifest, { name, height }, page) {
    if (name === "skin" || name === "effects") return height;
    const [first, size] = [page * manifest.frames_per_page, manifest.frames_per_page];
    const here = manifest.clips.filter((clip) => clip.first_frame < first + size);
    const end = here.reduce((frame, clip) => Math.max(frame, clip.first_frame + clip.frame_count), 0);
    return Math.min(end - first, size) * frameLayout(manifest, name).rows_per_frame;
}

/**
 * @param {string} name
 * @param {number} width
 * @param {number} height
 * @param {string} weight
 */
function fileLine(name, width, height, weight) {
    const size = `${countText(width)} × ${countText(height)}`;
    return element("p", {}, nameTag(name), element("small", {}, size), element("small", {}, weight));
}

/**
 * @param {string} title
 * @param {string} note
 * @param {Node[]} body
 */
function card(title, note, body) {
    return element(
        "figure",
        {},
        element("figcaption", {}, element("h2", {}, title), element("small", {}, note)),
        ...body,
    );
}

/**
 * @param {import("./bake.js").Bake} bake
 * @param {import("./bake.js").Outfit[]} outfits whose images to show
 */
export function showGallery({ payload: { manifest, contents }, textures: { arrays } }, outfits) {
    const weigh = (/** @type {number | undefined} */ bytes) =>
        bytes === undefined ? "" : `${bytesText(bytes)} ${contents.alone ? "as a file" : "on disk"}`;
    const images = new Set(outfits.flatMap(({ meshes }) => meshes[0].images));
    const baked = arrays.map((array) => {
        const { precision, pages } = manifest.textures[array.name];
        const heights = pages.map((_, page) => pageHeight(manifest, array, page));
        const gpuBytes =
            heights.reduce((sum, height) => sum + height) * array.width * GPU_BYTES_A_TEXEL[precision];
        const lines = pages.flatMap((files, page) =>
            files.map((file) => fileLine(file, array.width, heights[page], weigh(contents.file_bytes[file]))),
        );
        const isResidue = manifest.bones && !["bone", "skin", "effects"].includes(array.name);
        return card(
            isResidue ? `${array.name} residue` : array.name,
            `${precision} · ${bytesText(gpuBytes)} on the GPU`,
            [thumbnail(array), ...lines],
        );
    });
    const maps = [...images]
        .filter((image) => image !== undefined)
        .map(({ name, bytes, bitmap }) => {
            const shrink = Math.min(LARGEST_THUMBNAIL / 2 / bitmap.height, 1);
            const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * shrink));
            const canvas = element("canvas", { width, height, className: "material" });
            canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
            return card("material image", "in the mesh", [
                canvas,
                fileLine(name, bitmap.width, bitmap.height, weigh(bytes)),
            ]);
        });
    fill(byId("textures"), [...baked, ...maps]);
}
