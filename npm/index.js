// The API in a browser. Bundlers find the worker and the module by these two `new URL` forms.

import { makeApi } from "./api.js";

export { MeshkilnError } from "./api.js";

export const { bake, run } = makeApi({
    async compile() {
        const response = await fetch(new URL("./wasm/memory.wasm", import.meta.url));
        if (!response.ok) throw new Error(`${response.url}: ${response.status} ${response.statusText}`);
        return WebAssembly.compile(await response.arrayBuffer());
    },
    startWorker: () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }),
});
