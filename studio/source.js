// The source, as it stands beside the bake. It is itself a bake, but one that approximates nothing on its frames: the
// model's own bones, with whatever they do not explain stored for each vertex, in 32-bit floats.

import { changed, only, OPTIONS } from "./options.js";

/** @import { Baked, Info, Work } from "./types.js" */

/** Of the options that load a model, those that approximate it. */
const LOSSY = ["influences", "pieces"];
/** Of the options that bake it, those that say what is shown, and not how exactly. */
const FAITHFUL = [
    ...["clip", "from", "to", "start", "end", "range", "trim", "loop", "once", "root-motion", "root-turning"],
    ...["variant", "character", "sprite-mesh", "sprite-width", "tangents"],
];
const EXACT = { mode: "bone", precision: "float", compress: "none", "no-measure": true, "no-preview": true };
const HIGHEST_RATE = 240;

/**
 * It has the source's own frames; where the bake has more, a multiple of them.
 * @type {(baked: Baked, info: Info) => Work}
 */
export function sourceOf({ work, report }, info) {
    const isKept = (/** @type {string} */ key) =>
        OPTIONS.get(key)?.group === "bake" ? FAITHFUL.includes(key) : !LOSSY.includes(key);
    const own = Math.max(0, ...info.clips.map((clip) => clip.fps ?? 30));
    const baked = Math.max(...report.clips.map((clip) => (clip.frame_count - 1) / (clip.duration || 1)));
    const multiple = Math.round(Math.min(baked, HIGHEST_RATE) / own);
    const fps = own && multiple > 1 ? multiple * own : undefined;
    return { ...work, options: changed(only(work.options, isKept), { ...EXACT, fps }) };
}
