// The work in hand: files, the part that each plays, and options. Every function gives a new one.

import { changed, listOf, only } from "./options.js";
import { withoutExtension } from "./paths.js";

/** @import { Info, Options, Part, Role, Work } from "./types.js" */

/** The roles that are keys of a bake, and take a list of files. */
const ADDITIONS = /** @type {const} */ (["wear", "attach", "clips-from"]);
export const FILE_KEYS = ["model", "cache", ...ADDITIONS];

/** Setting either of a pair sets the other aside. */
const RIVALS = [
    ["max-error", "max-bytes"],
    ["height", "scale"],
];

/** @type {Work} */
export const NO_WORK = { files: new Map(), parts: [], options: { "max-error": "0.1%" } };

/** @type {(work: Work, role: Role) => Part[]} */
function playing({ parts }, role) {
    return parts.filter((part) => part.role === role);
}

/** @type {(work: Work) => Part | undefined} */
export function modelOf(work) {
    return playing(work, "model")[0];
}

/**
 * Whether a file has its place already: as a part, in a folder that is one, or in an option such as `variant`.
 * @type {(work: Work, path: string) => boolean}
 */
export function names({ parts, options }, path) {
    const values = [options, ...parts.map((part) => part.options)].flatMap(Object.values).flat();
    return (
        parts.some(({ file }) => file === path || path.startsWith(file.replace(/\/?$/, "/"))) ||
        values.some((value) => String(value).split(/[=,]/).includes(path))
    );
}

/**
 * The work as a bake of a project file.
 * @type {(work: Work) => Options}
 */
export function bakeOf(work) {
    const entryOf = (/** @type {Part} */ { file, options }) =>
        Object.keys(options).length ? { file, ...options } : file;
    const models = [...playing(work, "model"), ...playing(work, "scene")].map(entryOf);
    const files = {
        model: models.length === 1 ? models[0] : models,
        ...Object.fromEntries(ADDITIONS.map((role) => [role, playing(work, role).map(entryOf)])),
        cache: playing(work, "cache")[0]?.file,
    };
    return changed(files, work.options);
}

/** @type {(bake: Options, files: Work["files"]) => Work} */
export function workOf(bake, files) {
    const parts = FILE_KEYS.flatMap((key) =>
        listOf(bake[key]).map((entry, index) => {
            const { file, ...options } = typeof entry === "string" ? { file: entry } : entry;
            return { file, role: /** @type {Role} */ (key === "model" && index ? "scene" : key), options };
        }),
    );
    return { files, parts, options: only(bake, (key) => !FILE_KEYS.includes(key)) };
}

/** @type {(work: Work, changes: Options) => Work} */
export function withOptions(work, changes) {
    const rivals = RIVALS.filter((pair) => pair.some((key) => changes[key])).flat();
    const kept = only(work.options, (key) => key in changes || !rivals.includes(key));
    return { ...work, options: changed(kept, changes) };
}

/** @type {(work: Work, part: Part, changes: Options) => Work} */
export function withPartOptions(work, part, changes) {
    const options = changed(part.options, changes);
    return { ...work, parts: work.parts.map((each) => (each === part ? { ...part, options } : each)) };
}

/**
 * There is one model and at most one cache, so their holder gives way. A model that was guessed wrong changes
 * places with its garment or its clips.
 * @type {(work: Work, part: Part, role: Role, options?: Options) => Work}
 */
export function withRole(work, part, role, options = {}) {
    const isSingle = role === "model" || role === "cache";
    const vacated = role === "model" && !["attach", "cache"].includes(part.role) ? part.role : "unused";
    const parts = work.parts.map((each) => {
        if (each === part) return { file: part.file, role, options };
        return isSingle && each.role === role ? { file: each.file, role: vacated, options: {} } : each;
    });
    return { ...work, parts };
}

/**
 * The pairs in a part's own bone map.
 * @type {(work: Work, part: Part) => Record<string, string | null>}
 */
export function correctionsOf({ files }, part) {
    try {
        const map = JSON.parse(new TextDecoder().decode(files.get(part.options["bone-map"]))) ?? {};
        return Array.isArray(map) ? Object.fromEntries(map.map((target, i) => [`#${i}`, target])) : map;
    } catch {
        return {}; // There is none, or the bake says what is wrong with it.
    }
}

/**
 * @param {Work} work
 * @param {Part} part
 * @param {string} source
 * @param {string | null | undefined} target null for none, and undefined to leave it to meshkiln
 */
export function withPair(work, part, source, target) {
    const text = JSON.stringify({ ...correctionsOf(work, part), [source]: target }, null, 2);
    const path = `${withoutExtension(part.file.replace(/\/$/, ""))}.bones.json`;
    const files = new Map(work.files).set(path, new TextEncoder().encode(`${text}\n`));
    return withPartOptions({ ...work, files }, part, { "bone-map": text === "{}" ? undefined : path });
}

/**
 * What chooses each clip and no other: its name, unless that is shared or could be taken for a pattern.
 * @param {Info["clips"]} clips
 */
export function clipKeys(clips) {
    const isPlain = (/** @type {string} */ name) =>
        /^[^#*?[][^*?[]*$/.test(name) && clips.filter((clip) => clip.name === name).length === 1;
    return clips.map(({ name }, index) => (isPlain(name) ? name : `#${index}`));
}

/**
 * When files come and go, clips that are gone leave the choice, and new ones join it.
 * @type {(work: Work, before: Info["clips"], after: Info["clips"]) => Work}
 */
export function withClipsFollowed(work, before, after) {
    const [old, fresh] = [before, after].map(clipKeys);
    if (!work.options.clip || old.join() === fresh.join()) return work;
    const kept = listOf(work.options.clip).filter((key) => fresh.includes(key) || !old.includes(key));
    return withOptions(work, { clip: [...kept, ...fresh.filter((key) => !old.includes(key))] });
}
