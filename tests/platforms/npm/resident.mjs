// For resident.py: answers each line of JSON with a fresh instance of the package's one-thread module.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const installed = process.env.MESHKILN_PACKAGE;
const { disk } = await import(`${installed}/disk.js`);
const { runHere } = await import(`${installed}/serve.js`);
const module = new WebAssembly.Module(readFileSync(`${installed}/wasm/memory.wasm`));

for await (const line of createInterface({ input: process.stdin })) {
    const { words, folder } = JSON.parse(line);
    const printed = [[], [], []];
    const print = (stream, bytes) => printed[stream].push(bytes.slice());
    process.chdir(folder);
    const status = await runHere(module, words, { ...disk, print, hasTerminal: false, coreCount: 1 });
    const [, stdout, stderr] = printed.map((pieces) => Buffer.concat(pieces).toString());
    console.log(JSON.stringify({ status, stdout, stderr }));
}
