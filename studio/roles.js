// Guesses what part each file plays, from what `meshkiln info` says of it.

/** @import { Info, Options, Role } from "./types.js" */

/** A skinned file that is this tall beside the model is a whole body, and not something to wear. */
const BODY_SHARE = 0.8;
/** Exporters leave takes of a frame or two in files that have no animation. */
const SHORTEST_CLIP = 0.15;

/** @param {Info} info */
const isSkinned = (info) => info.skins.length > 0;
/** @param {Info} info */
const moves = (info) => info.clips.some((clip) => clip.duration >= SHORTEST_CLIP);
/** @param {Info} info */
const heightOf = ({ bounds }) => (bounds ? bounds.max[1] - bounds.min[1] : 0);
/** @param {Info} info */
const sizeOf = ({ bounds }) =>
    bounds ? Math.hypot(...bounds.max.map((high, i) => high - bounds.min[i])) : 0;

/**
 * Particles have no triangles, but they have bounds.
 * @param {Info} info
 */
export const isVisible = (info) => info.triangles > 0 || info.bounds !== null;

/**
 * The names of the joints; with no skin, of all the nodes.
 * @param {Info} info
 */
export function bonesOf({ nodes, skins }) {
    const joints = new Set(skins.flatMap((skin) => skin.joints));
    return [...new Set(nodes.filter((_, i) => !joints.size || joints.has(i)).map((node) => node.name))];
}

/**
 * Where a prop goes until the user says otherwise.
 * @type {(bones: string[]) => Options}
 */
export function firstGrip(bones) {
    const rightHand = bones.find((name) => /(right.?hand|hand.?r(ight)?|(^|[^a-z])r.?hand)$/i.test(name));
    return rightHand ? { bone: rightHand, grip: "hand" } : { bone: bones[0] };
}

/**
 * Of files that came together, the one that the others are for: a skinned one, that stands on the ground, and is
 * the tallest. Of equals, the first.
 * @param {Map<string, Info>} infos
 */
export function pickModel(infos) {
    const reach = (/** @type {Info} */ info) => heightOf(info) - Math.abs(info.bounds?.min[1] ?? 0);
    const [best] = [...infos]
        .filter(([, info]) => isVisible(info))
        .sort(([, a], [, b]) => Number(isSkinned(b)) - Number(isSkinned(a)) || reach(b) - reach(a));
    return best?.[0];
}

/**
 * "model" means that the file has nothing to do with this one.
 * @type {(info: Info, model: Info) => Role}
 */
export function guessRole(info, model) {
    if (!isVisible(info)) return "clips-from";
    const known = new Set(model.nodes.map((node) => node.name));
    const bones = bonesOf(info);
    const sharesRig = bones.filter((name) => known.has(name)).length > bones.length / 2;
    if (!isSkinned(model)) return "model";
    if (!isSkinned(info)) return !moves(info) && sizeOf(info) < sizeOf(model) ? "attach" : "model";
    const isBody = heightOf(info) > BODY_SHARE * heightOf(model);
    if (sharesRig) return isBody && moves(info) ? "clips-from" : "wear";
    return isBody || moves(info) ? "model" : "wear";
}
