// Decodes a bake's pages in workers, so that a page goes on drawing while it loads. The workers' code is text, as
// bundlers then leave it alone and the kit stays one file.

import { IMAGES_TEXT } from "./images-text.js";
import { readPicture } from "./images.js";

const MOST_WORKERS = 4;
const WORKER_MAIN = `
onmessage = ({ data, ports: [port] }) =>
    readPicture(...data).then(
        (picture) => port.postMessage(picture, [picture.texels.buffer]),
        (error) => port.postMessage(error),
    );`;

/** @param {string} url */
function startWorker(url) {
    const worker = new Worker(url, { type: "module" });
    /** @type {Promise<undefined>} A page's security policy may forbid it. */
    const refused = new Promise((resolve) => (worker.onerror = () => resolve(undefined)));
    return { worker, refused };
}

/**
 * Lends `use` a function like readPicture. Where no worker can be had, that decodes on this thread.
 * @template T
 * @param {(decode: typeof readPicture) => Promise<T>} use
 */
export async function withWorkers(use) {
    if (!globalThis.Worker) return use(readPicture);
    const url = URL.createObjectURL(new Blob([IMAGES_TEXT, WORKER_MAIN], { type: "text/javascript" }));
    /** @type {ReturnType<typeof startWorker>[]} */
    const workers = [];
    let [turn, isOver] = [0, false];
    try {
        return await use(async (bytes, path) => {
            if (isOver) throw new Error(`${path} is no longer wanted`);
            const { worker, refused } = (workers[turn++ % MOST_WORKERS] ??= startWorker(url));
            const { port1, port2 } = new MessageChannel();
            worker.postMessage([bytes, path], [port2]);
            const answered = new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
            const answer = await Promise.race([answered, refused]);
            port1.close();
            if (answer instanceof Error) throw answer;
            return answer ?? readPicture(bytes, path);
        });
    } finally {
        isOver = true;
        for (const { worker } of workers) worker.terminate();
        URL.revokeObjectURL(url);
    }
}
