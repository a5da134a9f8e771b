// A large bake's page holds only some of its frames. A page on disk may not read the files beside it, but
// it may read those that the user picks.

import { loadBake } from "./bake.js";
import { byId, messageOf } from "./dom.js";
import { withAllFrames } from "./payload.js";

const CRC_TABLE = new Int32Array(256).map((_, byte) => {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
});

/** @param {Uint8Array} bytes */
function crc32(bytes) {
    let crc = -1;
    for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
    return ~crc >>> 0;
}

/**
 * Adds to `found` those of the files that the page was thinned from. Returns the names of any others that are
 * called the same.
 * @param {import("./payload.js").Contents} contents
 * @param {File[]} files
 * @param {Map<string, Uint8Array>} found
 */
async function collectPages({ thinned_from: sums = {}, file_bytes: sizes }, files, found) {
    const strangers = [];
    for (const [name, sum] of Object.entries(sums)) {
        const file = files.find((each) => each.name.normalize() === name.normalize());
        if (!file) continue;
        const bytes = file.size === sizes[name] && new Uint8Array(await file.arrayBuffer());
        if (bytes && crc32(bytes) === sum) found.set(name, bytes);
        else strangers.push(name);
    }
    return strangers;
}

/**
 * @param {import("./player.js").Player} player
 * @param {import("./payload.js").Payload} payload
 */
export function offerAllFrames(player, payload) {
    const { stride, alone, thinned_from: sums = {} } = payload.contents;
    byId("thinned").hidden = false;
    byId("thinned-note").textContent =
        `To open quickly, this page holds one in ${stride} of this large bake's frames.`;
    byId("full-choice").hidden = Boolean(alone);
    const report = (/** @type {string[]} */ ...lines) => (byId("full-status").textContent = lines.join("\n"));
    if (alone) return void report("The page that “meshkiln bake” writes can play them all.");

    /** @type {Map<string, Uint8Array>} */
    const found = new Map();
    const take = async (/** @type {File[]} */ files) => {
        report("Reading…");
        const strangers = await collectPages(payload.contents, files, found);
        const needed = Object.keys(sums).filter((name) => !found.has(name));
        if (needed.length) {
            const refusal = strangers.length ? [`Not from this bake: ${strangers.join(", ")}`] : [];
            return void report(...refusal, `Still needed: ${needed.join(", ")}`);
        }
        const readFound = async (/** @type {string} */ name) => /** @type {Uint8Array} */ (found.get(name));
        player.show(await loadBake(withAllFrames(payload, readFound)));
        found.clear();
        byId("thinned").hidden = true;
    };
    const chooser = byId("full-files");
    chooser.onchange = () => {
        const files = [...(chooser.files ?? [])];
        chooser.value = ""; // so that choosing the same files again is a change too
        take(files).catch((error) => report(`These files cannot be played: ${messageOf(error)}`));
    };
}
