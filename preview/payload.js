// What meshkiln appends to the page: base64 blocks, the last of which says what the others are.

import { readManifest } from "../engines/web/manifest.js";
import { dot } from "../engines/web/transform.js";

/**
 * @typedef {import("../engines/web/manifest.js").Manifest} Manifest
 * @typedef {import("../engines/web/textures.js").ReadFile} ReadFile
 *
 * @typedef {object} Contents
 * @property {string} title
 * @property {[name: string, parent: number, kind: string][]} nodes parents first
 * @property {Record<string, number>} file_bytes of each texture as it was written
 * @property {number} largest_error
 * @property {number} stride one frame in this many is kept, and each clip's last
 * @property {Record<string, number>} [thinned_from] the CRC-32 of each written page that was thinned
 * @property {boolean} [alone] the page is all that was written
 *
 * @typedef {object} BlockNumbers
 * @property {number} manifest
 * @property {Record<string, number>} files meshes, always as GLB, and pages
 * @property {number} [slot_errors]
 * @property {number} [thinned_manifest]
 *
 * @typedef {object} Payload
 * @property {Contents} contents
 * @property {Manifest} manifest
 * @property {Manifest} [thinned] describes the pages that `readFile` gives, if those lack frames
 * @property {Uint8Array} [slotErrors] a byte a slot, 255 being `largest_error`
 * @property {number[][]} fromBake the rows of the inverse of `from_gltf`
 * @property {ReadFile} readFile
 */

/** @param {string} base64 */
function decodeBlock(base64) {
    const native = /** @type {{fromBase64?: (text: string) => Uint8Array}} */ (Uint8Array).fromBase64;
    if (native) return native(base64);
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
}

/**
 * For a bake that has no page. Its meshes must be GLB files.
 * @param {string} title
 * @param {Manifest} manifest
 * @param {ReadFile} readFile
 * @returns {Payload}
 */
export function payloadOf(title, manifest, readFile) {
    const toBake = manifest.space.from_gltf;
    return {
        contents: { title, nodes: [], file_bytes: {}, largest_error: 0, stride: 1 },
        manifest,
        fromBake: toBake.map((_, column) => toBake.map((row) => row[column] / dot(row, row))),
        readFile,
    };
}

/**
 * @param {string[]} blocks
 * @returns {Payload}
 */
function payloadOfBlocks(blocks) {
    const blockAt = (/** @type {number} */ index) => decodeBlock(blocks[index]);
    /** @type {Contents & BlockNumbers} */
    const contents = JSON.parse(new TextDecoder().decode(blockAt(blocks.length - 1)));
    const { title, manifest, files, slot_errors: errors, thinned_manifest: thinned } = contents;
    return {
        ...payloadOf(title, readManifest(blockAt(manifest)), async (name) => blockAt(files[name])),
        contents,
        thinned: thinned === undefined ? undefined : readManifest(blockAt(thinned)),
        slotErrors: errors === undefined ? undefined : blockAt(errors),
    };
}

/** The payload of the page that is open. */
export function readPayload() {
    const blocks = document.querySelectorAll("script[type='text/base64']");
    return payloadOfBlocks(Array.from(blocks, (block) => block.textContent ?? ""));
}

/** @param {Uint8Array} page the file NAME.html of a bake */
export function payloadOfPage(page) {
    const blocks = new TextDecoder().decode(page).matchAll(/^<script type="text\/base64">([^<]*)/gm);
    return payloadOfBlocks(Array.from(blocks, ([, base64]) => base64));
}

/**
 * Undoes thinning.
 * @param {Payload} payload
 * @param {ReadFile} readWritten is asked for the files in `thinned_from`
 * @returns {Payload}
 */
export function withAllFrames(payload, readWritten) {
    const { thinned_from: written = {} } = payload.contents;
    return {
        ...payload,
        thinned: undefined,
        readFile: (name) => (Object.hasOwn(written, name) ? readWritten : payload.readFile)(name),
    };
}

/**
 * Returns a function that rewrites cursors into the whole bake as cursors into the thinned one.
 * @param {Manifest} whole
 * @param {Manifest} thinned
 * @param {number} stride
 */
export function thinnedCursors(whole, thinned, stride) {
    /** @type {{a: number, b: number, low: number, high: number, jump: number | undefined}[]} */
    const spans = [];
    whole.clips.forEach(({ first_frame: first, frame_count: count, steps }, index) => {
        const kept = thinned.clips[index];
        for (let k = 0; k < Math.max(kept.frame_count - 1, 1); k++) {
            const [low, high] = [k * stride, Math.min((k + 1) * stride, count - 1)];
            const step = steps.find(({ frame }) => frame >= low && frame < high);
            const [a, b] = [k, Math.min(k + 1, kept.frame_count - 1)].map(
                (frame) => kept.first_frame + frame,
            );
            const span = { a, b, low: first + low, high: first + high, jump: step && first + step.frame };
            for (let frame = span.low; frame <= span.high; frame++) spans[frame] = span;
        }
    });
    return (/** @type {Float32Array} */ cursors, /** @type {number} */ count) => {
        for (let at = 0; at < 4 * count; at += 4) {
            const { a, b, low, high, jump } = spans[cursors[at]];
            const frame = cursors[at] + cursors[at + 2];
            cursors[at] = a;
            cursors[at + 1] = b;
            cursors[at + 2] =
                jump === undefined ? (frame - low) / Math.max(high - low, 1) : Number(frame > jump);
        }
    };
}
