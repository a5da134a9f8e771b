// From what the user drops or chooses to files in memory.

import { messageOf } from "../preview/dom.js";
import { unpack } from "./archive.js";
import { commonFolder, folderOf, withoutExtension } from "./paths.js";

/** @typedef {[path: string, file: File]} Chosen */

/** What systems and version control leave in folders. */
const LITTER = /(^|\/)(\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i;

/** @type {(handle: any, folder: string) => Promise<Chosen[]>} */
async function walkHandle(handle, folder) {
    const path = folder + handle.name;
    if (LITTER.test(path)) return [];
    if (handle.kind === "file") return [[path, await handle.getFile()]];
    const found = [];
    for await (const child of handle.values()) found.push(await walkHandle(child, `${path}/`));
    return found.flat();
}

/** @type {(entry: FileSystemEntry) => Promise<Chosen[]>} */
async function walkEntry(entry) {
    if (LITTER.test(entry.name)) return [];
    if (entry.isFile) {
        const file = await new Promise((done, fail) =>
            /** @type {FileSystemFileEntry} */ (entry).file(done, fail),
        );
        return [[entry.fullPath.slice(1), file]];
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    const found = [];
    for (;;) {
        /** @type {FileSystemEntry[]} A folder is listed a batch at a time. */
        const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
        if (!batch.length) return found.flat();
        found.push(...(await Promise.all(batch.map(walkEntry))));
    }
}

/** @type {(files: Iterable<File>) => Chosen[]} */
export function chosenOf(files) {
    return [...files].map((file) => [file.webkitRelativePath || file.name, file]);
}

/**
 * To be called during the drop: its items are gone afterwards. Chromium lets a page on disk list a folder only
 * through a handle, and other browsers have none.
 * @type {(transfer: DataTransfer) => Promise<Chosen[]>}
 */
export async function droppedOf({ items }) {
    const read = async (
        /** @type {DataTransferItem & { getAsFileSystemHandle?(): Promise<any> }} */ item,
    ) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        if (!entry?.isDirectory) return chosenOf(file ? [file] : []);
        return item.getAsFileSystemHandle
            ? walkHandle(await item.getAsFileSystemHandle(), "")
            : walkEntry(entry);
    };
    return (await Promise.all([...items].map(read))).flat();
}

/**
 * A zip stands for a folder of its name, unless all that it holds is in one already.
 * @type {(path: string, zip: Uint8Array) => Promise<[string, Uint8Array][]>}
 */
async function contentsOf(path, zip) {
    const entries = [...(await unpack(zip))].map(([name, bytes]) => {
        const inside = name.split("/").filter((step) => !["", ".", ".."].includes(step));
        return /** @type {const} */ ([inside.join("/"), bytes]);
    });
    const kept = entries.filter(([name]) => name && !LITTER.test(name));
    const folder = commonFolder(kept.map(([name]) => name)) ? folderOf(path) : `${withoutExtension(path)}/`;
    return kept.map(([name, bytes]) => [folder + name, bytes]);
}

/**
 * @param {Chosen[]} chosen
 * @returns {Promise<{ files: import("./types.js").Files, refusals: string[] }>}
 */
export async function readChosen(chosen) {
    const files = new Map();
    const refusals = [];
    for (const [path, file] of chosen.filter(([path]) => !LITTER.test(path))) {
        try {
            const bytes = new Uint8Array(await file.arrayBuffer());
            const entries = /\.zip$/i.test(path) ? await contentsOf(path, bytes) : [[path, bytes]];
            for (const [name, contents] of entries) files.set(name, contents);
        } catch (error) {
            refusals.push(`${path}: cannot be read: ${messageOf(error)}`);
        }
    }
    return { files, refusals };
}
