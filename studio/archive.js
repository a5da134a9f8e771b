// Zip files, read and written in a worker.

import { startWorker } from "./workers.js";

/** @import { Files } from "./types.js" */

/**
 * @param {Files | Uint8Array} request
 * @returns {Promise<any>}
 */
function convert(request) {
    const worker = startWorker("archive");
    return new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) =>
            "error" in data ? reject(new Error(data.error)) : resolve(data.result);
        worker.onerror = ({ message }) => reject(new Error(message));
        worker.postMessage(request);
    }).finally(() => worker.terminate());
}

/** @type {(files: Files) => Promise<Uint8Array>} */
export const pack = convert;

/** @type {(zip: Uint8Array) => Promise<Files>} */
export const unpack = convert;
