#!/usr/bin/env node
// `npx meshkiln`. The program runs on workers, while this thread serves its calls and hears signals.

import fs from "node:fs";
import { createRequire } from "node:module";
import { disk } from "./disk.js";
import { launch } from "./host.js";

/** @import { Instance } from "./internal.js" */

/**
 * A second signal ends the process on the spot.
 * @this {Instance}
 */
function listenForSignals() {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => this._cli_interrupt());
}

try {
    const start = createRequire(import.meta.url)("./wasm/meshkiln.js");
    const module = new WebAssembly.Module(fs.readFileSync(new URL("wasm/meshkiln.wasm", import.meta.url)));
    await launch(start, module, process.argv.slice(2), disk, { onRuntimeInitialized: listenForSignals });
} catch (error) {
    const isMemory = error instanceof RangeError;
    console.error(`meshkiln: error: ${isMemory ? "out of memory: the system will not reserve 4 GB" : error}`);
    process.exit(1);
}
