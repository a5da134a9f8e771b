// The GLB container. A bake with several meshes keeps each image once, in a file beside them.

import { viewOf } from "./images.js";

export const aligned = (/** @type {number} */ size) => Math.ceil(size / 4) * 4;

/** @param {Uint8Array} bytes */
export function splitGlb(bytes) {
    const view = viewOf(bytes);
    if (view.getUint32(0) !== 0x676c5446) throw new Error("the mesh is not a GLB file");
    const jsonEnd = 20 + view.getUint32(12, true);
    const json = JSON.parse(new TextDecoder().decode(bytes.subarray(20, jsonEnd)));
    return { json, binary: bytes.subarray(jsonEnd + 8) };
}

/**
 * @param {any} json
 * @param {Uint8Array[]} parts of the buffer; each starts at a multiple of four bytes
 * @param {number} size of them all
 */
export function joinGlb(json, parts, size) {
    const text = new TextEncoder().encode(JSON.stringify(json));
    let at = 20 + aligned(text.length) + 8;
    const bytes = new Uint8Array(at + size).fill(0x20, 20, at - 8);
    const words = new Uint32Array(bytes.buffer);
    words.set([0x46546c67, 2, bytes.length, aligned(text.length), 0x4e4f534a]);
    words.set([size, 0x004e4942], at / 4 - 2);
    bytes.set(text, 20);
    for (const part of parts) {
        bytes.set(part, at);
        at += aligned(part.length);
    }
    return bytes;
}

/**
 * Makes a GLB that needs no other file. An image that was beside it keeps its URI as `extras.file`.
 * @param {Uint8Array} bytes
 * @param {(name: string) => Promise<Uint8Array>} readFile
 */
export async function embedImages(bytes, readFile) {
    const { json, binary } = splitGlb(bytes);
    /** @type {any[]} */
    const beside = (json.images ?? []).filter((/** @type {any} */ image) => image.uri);
    if (!beside.length) return bytes;
    const contents = await Promise.all(beside.map((image) => readFile(decodeURIComponent(image.uri))));
    let size = aligned(binary.length);
    beside.forEach((image, i) => {
        const byteLength = contents[i].length;
        image.bufferView = json.bufferViews.push({ buffer: 0, byteOffset: size, byteLength }) - 1;
        image.mimeType ??= `image/${image.uri.split(".").pop().toLowerCase().replace("jpg", "jpeg")}`;
        image.extras = { file: image.uri };
        delete image.uri;
        size += aligned(byteLength);
    });
    json.buffers[0].byteLength = size;
    return joinGlb(json, [binary, ...contents], size);
}

/**
 * Returns a function that reads one of a bake's meshes as a GLB that needs no other file.
 * @param {(name: string) => Promise<Uint8Array>} readFile is asked for each image once
 */
export function meshReader(readFile) {
    /** @type {Map<string, Promise<Uint8Array>>} */
    const images = new Map();
    const readImage = (/** @type {string} */ name) => {
        if (!images.has(name)) images.set(name, readFile(name));
        return /** @type {Promise<Uint8Array>} */ (images.get(name));
    };
    return async (/** @type {string} */ name) => embedImages(await readFile(name), readImage);
}
