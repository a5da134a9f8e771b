// What the page carries besides its script: a zip, as base64, of the program, the character and the licences.

import { unpack } from "./archive.js";

/** @type {Promise<import("./types.js").Files> | undefined} */
let contents;

async function unpackBundle() {
    const response = await fetch(`data:;base64,${document.getElementById("bundle")?.textContent}`);
    return unpack(new Uint8Array(await response.arrayBuffer()));
}

/**
 * The files of one of the zip's folders, by name.
 * @param {"program" | "character" | "licences"} folder
 */
export async function bundled(folder) {
    const inside = [...(await (contents ??= unpackBundle()))].filter(([path]) =>
        path.startsWith(`${folder}/`),
    );
    return new Map(inside.map(([path, bytes]) => [path.slice(folder.length + 1), bytes]));
}
