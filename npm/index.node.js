// The API in Node.

import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { makeApi } from "./api.js";

/** @import { WorkerLike } from "./internal.js" */

export { MeshkilnError } from "./api.js";

export const { bake, run } = makeApi({
    compile: async () => WebAssembly.compile(await readFile(new URL("wasm/memory.wasm", import.meta.url))),
    startWorker() {
        // It would inherit flags that suit only the caller's script, such as --input-type.
        const worker = new Worker(new URL("worker.node.js", import.meta.url), { execArgv: [] });
        /** @type {WorkerLike} */
        const adapted = {
            postMessage: (request) => worker.postMessage(request),
            terminate: () => worker.terminate(),
            onmessage: null,
            onerror: null,
        };
        worker.on("message", (data) => adapted.onmessage?.({ data }));
        worker.on("error", (error) => adapted.onerror?.(error));
        return adapted;
    },
});
