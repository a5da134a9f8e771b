// What to do about a warning or an error: the manual's advice, and the options that would carry it out.

import { listOf, OPTIONS } from "./options.js";

/** @import { Options } from "./types.js" */
/** @typedef {{ label: string, changes: Options }} Fix */

/** @type {Record<string, Fix>} */
const FIXES = {
    "clip-jumps": { label: "Use meshkiln's layout", changes: { layout: undefined } },
    "clips-disjoint": { label: "Join the clips", changes: { "join-clips": "All", clip: undefined } },
    "error-large": { label: "Use a 0.1% budget", changes: { "max-error": "0.1%" } },
    "facing-away": { label: "Face the front", changes: { "face-front": true } },
    "keys-outside-clip": { label: "Play all the keys", changes: { "all-keys": true } },
    "normals-inexact": {
        label: "Keep the normals, in a larger bake",
        changes: { mode: "bone", bones: undefined, "max-error": null },
    },
    "precision-lost": { label: "Move it to the origin", changes: { origin: "centre" } },
    "root-motion-absent": {
        label: "Leave out root motion",
        changes: { "root-motion": false, "root-turning": false },
    },
    "uvs-absent": { label: "Leave out tangents", changes: { tangents: false } },
};

/** The warnings that are answered by looking at a file's pairs, and by adding a file. */
export const OF_PAIRS = ["bones-guessed", "rig-mirrored", "rig-too-large", "bone-map-unused"];
export const OF_ABSENT_FILES = ["texture-absent", "material-absent", "cache-absent", "frames-absent"];

/** @type {(code: string, message: string, options: Options) => Fix | undefined} */
function fixFor(code, message, options) {
    if (code === "hidden-meshes") {
        const names = [...message.matchAll(/--exclude '((?:[^']|'\\'')*)'(?= |$)/g)];
        const exclude = [
            ...listOf(options.exclude),
            ...names.map(([, name]) => name.replaceAll("'\\''", "'")),
        ];
        return { label: "Leave them out", changes: { exclude } };
    }
    if (code === "texture-dropped" && message.includes("--tangents")) {
        return { label: "Bake tangents", changes: { tangents: true } };
    }
    if (!code && message.includes("--max-error") && options["max-error"] !== null) {
        return { label: "Bake without a budget", changes: { "max-error": null } };
    }
    return FIXES[code];
}

/**
 * @param {{ code?: string, message: string }} trouble an error has no code
 * @param {Options} options
 */
export function remedyFor({ code = "", message }, options) {
    const advice = BUILT.remedies[code] ?? "";
    const flags = [...`${message} ${advice}`.matchAll(/--([a-z-]+)/g)].map(([, key]) => key);
    const fix = fixFor(code, message, options);
    const changesSomething = Object.entries(fix?.changes ?? {}).some(
        ([key, value]) => options[key] !== value,
    );
    return {
        advice,
        fix: changesSomething ? fix : undefined,
        /** The options that are mentioned. */
        keys: [...new Set(flags)].filter((key) => OPTIONS.has(key)),
    };
}
