// A worker's side of the API: one command line, on files in memory.

import { launch } from "./host.js";
import { MemorySystem } from "./memory.js";
import start from "./wasm/memory.mjs";

/** @import { Reply, Request } from "./internal.js" */

const PROGRESS_MILLISECONDS = 50;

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
        /** @type {number} */
        const status = await new Promise((onExit, reject) => {
            /** @type {(status: number, error: unknown) => void} */
            const quit = (_, error) => {
                reject(error);
                throw error;
            };
            launch(start, module, words, system, { onExit, quit }).catch(reject);
        });
        const written = system.written();
        const [, stdout, stderr] = system.printed;
        const buffers = written.map(([, bytes]) => /** @type {ArrayBuffer} */ (bytes.buffer));
        send({ result: { status, stdout, stderr, files: Object.fromEntries(written) } }, buffers);
    } catch (error) {
        send({ error: error instanceof Error ? error : new Error(String(error)) });
    }
}
