// A worker's side of the API: one command line, on files in memory.

import { launch } from "./host.js";
import { MemorySystem } from "./memory.js";
import start from "./wasm/memory.mjs";

/** @import { Reply, Request, System } from "./internal.js" */

const PROGRESS_MILLISECONDS = 50;

/**
 * Runs the program on this thread, and gives its exit status.
 * @type {(module: WebAssembly.Module, words: string[], system: System) => Promise<number>}
 */
export function runHere(module, words, system) {
    return new Promise((onExit, reject) => {
        // Emscripten calls this after onExit, or in its place if the program crashed.
        /** @type {(status: number, error: unknown) => void} */
        const quit = (_, error) => {
            reject(error);
            throw error;
        };
        launch(start, module, words, system, { onExit, quit }).catch(reject);
    });
}

/**
 * @param {Request} request
 * @param {(reply: Reply, transfer?: ArrayBuffer[]) => void} send
 */
export async function serve({ module, words, files }, send) {
    let last = { stage: "", time: 0 };
    /** @type {(stage: string, done: number) => void} */
    const progress = (stage, done) => {
        const time = performance.now();
        if (stage === last.stage && time - last.time < PROGRESS_MILLISECONDS) return;
        last = { stage, time };
        send({ progress: { stage, done } });
    };
    try {
        const system = new MemorySystem(files, progress);
        const status = await runHere(module, words, system);
        const written = system.written();
        const [, stdout, stderr] = system.printed;
        const buffers = written.map(([, bytes]) => bytes.buffer);
        send({ result: { status, stdout, stderr, files: Object.fromEntries(written) } }, buffers);
    } catch (error) {
        send({ error: error instanceof Error ? error : new Error(String(error)) });
    }
}
