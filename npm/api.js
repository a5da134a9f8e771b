// The API of index.d.ts, over any way to get the module and a worker. Each command has a worker of its own, so
// cancelling is ending it, and all its memory goes back when it is done.

/** @import { Control, ErrorKind, Files, RunResult, Warning } from "./index.js" */
/** @import { Reply, WorkerLike } from "./internal.js" */
/** @typedef {typeof import("./index.js")} Api */

const PROJECT = ".meshkiln-options.json";
const FOLDER = ".meshkiln-bake";

export class MeshkilnError extends Error {
    name = "MeshkilnError";

    /**
     * @param {{ kind: ErrorKind, file: string, place: string, cause: string }} error
     * @param {Warning[]} warnings
     */
    constructor({ kind, file, place, cause }, warnings) {
        super([file, place, cause].filter(Boolean).join(": "));
        Object.assign(this, { kind, file, place, cause, warnings });
    }
}

/**
 * @param {Files} files
 * @returns {[string, Uint8Array][]}
 */
function entriesOf(files) {
    return (files instanceof Map ? [...files] : Object.entries(files)).map(([path, contents]) => {
        if (typeof contents === "string") return [path, new TextEncoder().encode(contents)];
        if (ArrayBuffer.isView(contents)) {
            return [path, new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength)];
        }
        if (contents instanceof ArrayBuffer) return [path, new Uint8Array(contents)];
        throw new TypeError(`'${path}' is not a Uint8Array, an ArrayBuffer or a string`);
    });
}

/**
 * What a command printed for --json, unless that is an error.
 * @param {RunResult} result
 */
export function documentOf({ stdout, stderr }) {
    // Only a lack of memory leaves the program unable to print it.
    if (!stdout) throw new MeshkilnError({ kind: "memory", file: "", place: "", cause: stderr.trim() }, []);
    const document = JSON.parse(stdout);
    const { error, warnings } = document;
    if (!error) return document;
    throw new MeshkilnError(
        error.file === PROJECT ? { ...error, kind: "argument", file: "", place: "" } : error,
        warnings,
    );
}

/**
 * The package exports `bake` and `run`.
 * @param {{ compile(): Promise<WebAssembly.Module>, startWorker(): WorkerLike }} platform
 */
export function makeApi({ compile, startWorker }) {
    /** @type {WebAssembly.Module | undefined} */
    let compiled;

    /** @type {(words: readonly string[], files?: Files, control?: Control) => Promise<RunResult>} */
    async function run(words, files = {}, { onProgress, signal } = {}) {
        const request = { words: [...words].map(String), files: entriesOf(files) };
        const module = (compiled ??= await compile());
        signal?.throwIfAborted();
        const worker = startWorker();
        const finished = new AbortController();
        try {
            return await new Promise((resolve, reject) => {
                signal?.addEventListener("abort", () => reject(signal.reason), { signal: finished.signal });
                worker.onerror = ({ message }) =>
                    reject(new Error(message ?? "meshkiln's worker did not start"));
                worker.onmessage = (/** @type {{ data: Reply }} */ { data }) => {
                    try {
                        if ("error" in data) reject(data.error);
                        else if ("result" in data) resolve(data.result);
                        else if (!finished.signal.aborted) onProgress?.(data.progress);
                    } catch (error) {
                        reject(error);
                    }
                };
                worker.postMessage({ ...request, module });
            });
        } finally {
            finished.abort();
            worker.terminate();
        }
    }

    /**
     * The options are those of a project's bake, so the program checks them and turns them into flags.
     * @type {(options: object, signal?: AbortSignal) => Promise<string[]>}
     */
    async function argumentsOf(options, signal) {
        const project = { [PROJECT]: JSON.stringify({ bakes: [options] }) };
        const plan = await run(["build", PROJECT, "--dry-run", "--json"], project, { signal });
        return documentOf(plan).bakes[0].arguments;
    }

    /** @type {Api["bake"]} */
    async function bake(files, options, control = {}) {
        const words = await argumentsOf(options, control.signal);
        const result = await run(["bake", "--json", "-o", FOLDER, ...words], files, control);
        const { warnings, ...report } = documentOf(result);
        const inFolder = (/** @type {string} */ path) => path.replace(`${FOLDER}/`, "");
        for (const key of ["manifest", "preview"]) report[key] &&= inFolder(report[key]);
        const written = Object.entries(result.files).map(([path, bytes]) => [inFolder(path), bytes]);
        return { files: Object.fromEntries(written), report, warnings };
    }

    return { argumentsOf, bake, run };
}
