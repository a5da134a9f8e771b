// Project files, and the command line: the two ways to make the same bake without the page.

import { pack } from "./archive.js";
import { only } from "./options.js";
import { folderOf, nameOf, relativeTo, renamed } from "./paths.js";
import { bakeOf } from "./work.js";

/** @import { Baked, Files, Options, Work } from "./types.js" */

const PROJECT = "meshkiln.json";

/** @type {(path: string, bytes: Uint8Array) => boolean} */
function isProject(path, bytes) {
    const mayBe = /\.json$/i.test(path) && !/\.(bake|schema)\.json$/i.test(path);
    return nameOf(path) === PROJECT || (mayBe && /"bakes"\s*:/.test(new TextDecoder().decode(bytes)));
}

/** @param {Files} files */
export function findProject(files) {
    return [...files].find(([path, bytes]) => isProject(path, bytes))?.[0];
}

/**
 * The bakes of a project that the program has checked, and the files as seen from its folder.
 * @type {(path: string, files: Files) => { bakes: Options[], files: Files }}
 */
export function readProject(path, files) {
    const { defaults, bakes } = JSON.parse(new TextDecoder().decode(files.get(path)));
    const withDefaults = (/** @type {Options} */ bake) => {
        const all = { ...defaults, ...bake };
        return only(all, (key) => all[key] !== null || key === "max-error");
    };
    return {
        bakes: bakes.map(withDefaults),
        files: renamed(files, (each) => relativeTo(each, folderOf(path))),
    };
}

/**
 * The project file by itself, or in a zip with the bone maps that it names, or with every file.
 * @type {(work: Work, withFiles: boolean) => Promise<{ name: string, bytes: Uint8Array }>}
 */
export async function saveProject(work, withFiles) {
    const bytes = new TextEncoder().encode(`${JSON.stringify({ bakes: [bakeOf(work)] }, null, 2)}\n`);
    const maps = work.parts.map((part) => part.options["bone-map"]);
    const beside = [...work.files].filter(([path]) => withFiles || maps.includes(path));
    if (!beside.length) return { name: PROJECT, bytes };
    return { name: "meshkiln-project.zip", bytes: await pack(new Map(beside).set(PROJECT, bytes)) };
}

/** @param {Baked} baked */
function folderFor({ name }) {
    return `${name}-baked`;
}

/** @param {Baked} baked */
export async function saveBake(baked) {
    const files = renamed(new Map(Object.entries(baked.files)), (name) => `${folderFor(baked)}/${name}`);
    return { name: `${folderFor(baked)}.zip`, bytes: await pack(files) };
}

/**
 * Double quotes mean the same to every shell, Windows's too, until a word holds what one of them would expand.
 * @param {string} word
 */
function quoted(word) {
    if (/^[\w./%=:+-]+$/.test(word)) return word;
    return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

/** @param {Baked} baked */
export function commandOf(baked) {
    return ["meshkiln", "bake", ...baked.words, "-o", folderFor(baked)].map(quoted).join(" ");
}
