// The program's commands, each run in a worker on the files in memory.

import { documentOf, makeApi } from "../npm/api.js";
import { bundled } from "./bundled.js";
import { only, OPTIONS } from "./options.js";
import { bonesOf } from "./roles.js";
import { bakeOf } from "./work.js";
import { startWorker } from "./workers.js";

/** @import { Control } from "../npm/index.js" */
/** @import { Baked, Files, Info, Options, Pair, Part, Work } from "./types.js" */

const api = makeApi({
    async compile() {
        return WebAssembly.compile(
            /** @type {BufferSource} */ ((await bundled("program")).get("memory.wasm")),
        );
    },
    startWorker: () => startWorker("program"),
});

/** @param {string} path */
function asOperand(path) {
    return path.replace(/^-/, "./-");
}

/**
 * Runs a command with options as a project file has them.
 * @type {(command: string[], options: Options, files: Files, control: Control) => Promise<any>}
 */
async function command(command, options, files, control) {
    const words = await api.argumentsOf({ "max-error": null, ...options }, control.signal);
    const result = await api.run([...command, "--json", ...words], files, control);
    return { ...documentOf(result), written: result.files };
}

/** @type {(work: Work) => Options} */
export function loadOptionsOf(work) {
    return only(bakeOf(work), (key) => OPTIONS.get(key)?.group !== "bake");
}

/**
 * One file by itself.
 * @type {(file: string, files: Files, control: Control) => Promise<Info>}
 */
export async function inspect(file, files, control) {
    return documentOf(await api.run(["info", "--json", asOperand(file)], files, control));
}

/**
 * Throws what is wrong with a project file.
 * @type {(path: string, files: Files, control: Control) => Promise<void>}
 */
export async function checkProject(path, files, control) {
    documentOf(await api.run(["build", "--dry-run", "--json", asOperand(path)], files, control));
}

/**
 * The model with all that it wears and borrows.
 * @type {(work: Work, control: Control) => Promise<Info>}
 */
export function survey(work, control) {
    return command(["info"], loadOptionsOf(work), work.files, control);
}

/** @type {(work: Work, control: Control) => Promise<Baked>} */
export async function bake(work, control) {
    const options = /** @type {import("../npm/index.js").BakeOptions} */ (bakeOf(work));
    const words = await api.argumentsOf(options, control.signal);
    const result = await api.bake(work.files, options, control);
    return { ...result, work, words, name: result.report.manifest.replace(/\.bake\.json$/, "") };
}

/**
 * The preview page of a bake that has none: the same settings, in meshkiln's own layout.
 * @type {(work: Work, control: Control) => Promise<Uint8Array>}
 */
export async function view(work, control) {
    const page = ".meshkiln-view.html";
    const options = only(bakeOf(work), (key) => key !== "layout" && key !== "no-preview");
    return (await command(["view", "-o", page], options, work.files, control)).written[page];
}

/**
 * How a part's bones are paired with the model's. Where pairing fails, they are listed with no targets.
 * @type {(work: Work, part: Part, control: Control) => Promise<{ pairs: Pair[], targets: string[] }>}
 */
export async function pairingOf(work, part, control) {
    const model = work.parts.filter(({ role }) => role === "model" || role === "scene");
    const bare = { files: work.files, parts: model, options: only(work.options, (key) => key !== "select") };
    const targets = bonesOf(await survey(bare, control));
    try {
        const options = loadOptionsOf({ ...bare, parts: [...model, part] });
        const { pairings } = await command(
            ["dress", "-o", ".meshkiln-dressed.glb"],
            options,
            work.files,
            control,
        );
        return { targets, pairs: pairings[0]?.bones ?? [] };
    } catch {
        const bones = bonesOf(await inspect(part.file, work.files, control));
        return { targets, pairs: bones.map((source) => ({ source, target: null, by: "" })) };
    }
}
