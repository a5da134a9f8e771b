// A page on disk may start no worker from a file, so their code is inside it.

/** @type {Record<string, string>} */
const addresses = {};

/** @param {keyof typeof BUILT.workers} name */
export function startWorker(name) {
    addresses[name] ??= URL.createObjectURL(new Blob([BUILT.workers[name]], { type: "text/javascript" }));
    return new Worker(addresses[name]);
}
