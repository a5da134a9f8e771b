// The installed package, the bundled character, and what the native program makes of it.

import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { meshkiln } from "../../web/support/browser.mjs";

export const installed = process.env.MESHKILN_PACKAGE;
export const demo = process.env.MESHKILN_DEMO;

export function filesIn(folder) {
    const read = (name) => [name, new Uint8Array(readFileSync(path.join(folder, name)))];
    return Object.fromEntries(readdirSync(folder).map(read));
}

/** Lends `use` a new folder, with a copy of the character. */
export function inScratch(use) {
    const folder = mkdtempSync(path.join(tmpdir(), "meshkiln-npm-"));
    try {
        cpSync(demo, folder, { recursive: true });
        return use(folder);
    } finally {
        rmSync(folder, { recursive: true });
    }
}

export function nativeBake(flags) {
    return inScratch((folder) => {
        const words = flags
            .split(" ")
            .map((word) => (word.endsWith(".glb") ? path.join(folder, word) : word));
        meshkiln("bake", ...words, "-o", path.join(folder, "out"));
        return filesIn(path.join(folder, "out"));
    });
}
