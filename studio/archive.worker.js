// Turns files into a zip, or a zip into files.

import { unzipSync, zipSync } from "fflate";

/** @import { Files } from "./types.js" */

/** As the program's own limit on one input. */
const MOST_UNPACKED_BYTES = 2 ** 30;

/**
 * macOS writes UTF-8 names without saying so, which then arrive as Latin-1. Old Windows tools write backslashes.
 * @param {string} name
 */
function pathOf(name) {
    const codes = [...name].map((character) => character.charCodeAt(0));
    const decoded = new TextDecoder().decode(Uint8Array.from(codes));
    const wasUtf8 = codes.every((code) => code < 256) && !decoded.includes("\ufffd");
    return (wasUtf8 ? decoded : name).replaceAll("\\", "/");
}

/** @type {(zip: Uint8Array) => Files} */
function unpack(zip) {
    let total = 0;
    // This reads the list of contents, and unpacks nothing.
    unzipSync(zip, { filter: ({ originalSize }) => (total += originalSize) < 0 });
    if (total > MOST_UNPACKED_BYTES) {
        throw new Error("it unpacks to more than 1 GB; choose the files you need");
    }
    const entries = Object.entries(unzipSync(zip, { filter: ({ name }) => !/[/\\]$/.test(name) }));
    return new Map(entries.map(([name, bytes]) => [pathOf(name), bytes]));
}

/** @type {(files: Files) => Uint8Array} */
function pack(files) {
    const levelOf = (/** @type {string} */ path) => (/\.(png|jpe?g|exr|webp)$/i.test(path) ? 0 : 3);
    return zipSync(
        Object.fromEntries([...files].map(([path, bytes]) => [path, [bytes, { level: levelOf(path) }]])),
    );
}

self.onmessage = ({ data }) => {
    try {
        self.postMessage({ result: data instanceof Map ? pack(data) : unpack(data) });
    } catch (error) {
        self.postMessage({ error: /** @type {Error} */ (error).message });
    }
};
