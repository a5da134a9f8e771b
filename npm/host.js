// The JavaScript half of src/platform/wasm: it turns pointers into strings and arrays, and calls a System.

/** @import { Instance, Start, System } from "./internal.js" */

const KINDS = { file: 1n, folder: 2n, other: 3n }; // mk_os_kind
const PATH_SIZE = 4096; // MK_OS_PATH_SIZE
const NO_HANDLE = -1; // MK_OS_NO_FILE and MK_OS_NO_LOCK

/**
 * An error as Node's file functions throw them.
 * @param {string} code
 */
export function systemError(code) {
    return Object.assign(new Error(code), { code });
}

/** The module's memory. Pointers and sizes past 2 GB arrive negative. */
class Heap {
    /** @param {Instance} instance */
    constructor(instance) {
        this.instance = instance;
    }

    /** @type {(pointer: number, size: number) => Uint8Array} */
    bytes = (pointer, size) => new Uint8Array(this.instance.HEAPU8.buffer, pointer >>> 0, size >>> 0);

    /** @type {(pointer: number, count?: number) => Uint32Array} */
    words = (pointer, count = 1) => new Uint32Array(this.instance.HEAPU8.buffer, pointer >>> 0, count);

    /** @param {number} pointer */
    text(pointer) {
        const rest = this.instance.HEAPU8.subarray(pointer >>> 0);
        return new TextDecoder("utf-8", { ignoreBOM: true }).decode(rest.slice(0, rest.indexOf(0)));
    }
}

/**
 * @param {System} system
 * @param {Heap} heap
 * @returns {Record<string, (...values: number[]) => unknown>}
 */
function fileCalls(system, heap) {
    /** @type {(how: "read" | "create") => (path: number, file: number) => void} */
    const opener = (how) => (path, file) => {
        heap.words(file)[0] = NO_HANDLE;
        heap.words(file)[0] = system.open(heap.text(path), how);
    };
    return {
        mk_os_open: opener("read"),
        mk_os_create: opener("create"),
        mk_host_open_alone: (path) => system.close(system.open(heap.text(path), "alone")),
        mk_os_close: (file) => (file === NO_HANDLE ? 0 : system.close(file)),
        mk_host_read(file, offset, bytes, size, got) {
            heap.words(got)[0] = system.read(file, offset, heap.bytes(bytes, size));
        },
        mk_host_write: (file, offset, bytes, size) => system.write(file, offset, heap.bytes(bytes, size)),
        mk_host_overwrite: (path, bytes, size) => system.overwrite(heap.text(path), heap.bytes(bytes, size)),
        mk_host_status(path, followLinks, file, fields) {
            const found = system.status(path ? heap.text(path) : file, Boolean(followLinks));
            const values = BigUint64Array.of(
                KINDS[found.kind],
                found.size,
                found.modified,
                found.volume,
                found.number,
            );
            heap.bytes(fields, values.byteLength).set(new Uint8Array(values.buffer));
        },
        fd_write(stream, pieces, count, written) {
            const words = heap.words(pieces, 2 * count);
            let size = 0;
            for (let i = 0; i < words.length; i += 2) {
                system.print(stream, heap.bytes(words[i], words[i + 1]));
                size += words[i + 1];
            }
            heap.words(written)[0] = size;
        },
    };
}

/**
 * @param {System} system
 * @param {Heap} heap
 * @returns {Record<string, (...values: number[]) => unknown>}
 */
function folderCalls(system, heap) {
    return {
        mk_os_real_path(path, real) {
            const bytes = new TextEncoder().encode(`${system.realPath(heap.text(path))}\0`);
            if (bytes.length > PATH_SIZE) throw systemError("ENAMETOOLONG");
            heap.bytes(real, PATH_SIZE).set(bytes);
        },
        mk_host_list_folder(path, names) {
            const bytes = new TextEncoder().encode([...system.list(heap.text(path)), "\0"].join("\0"));
            const copy = heap.instance._malloc(bytes.length);
            if (!copy) throw systemError("ENOMEM");
            heap.bytes(copy, bytes.length).set(bytes);
            heap.words(names)[0] = copy;
        },
        mk_os_replace: (from, to) => system.replace(heap.text(from), heap.text(to)),
        mk_os_link: (from, to) => system.link(heap.text(from), heap.text(to)),
        mk_os_remove_file: (path) => system.removeFile(heap.text(path)),
        mk_os_make_folder: (path) => system.makeFolder(heap.text(path)),
        mk_os_remove_folder: (path) => system.removeFolder(heap.text(path)),
        mk_os_try_lock(folder, lock) {
            const taken = system.tryLock(heap.text(folder));
            heap.words(lock)[0] = typeof taken === "number" ? taken : NO_HANDLE;
            return taken !== "held";
        },
        mk_os_unlock: (lock) => (lock === NO_HANDLE ? 0 : system.unlock(lock)),
    };
}

/**
 * Starts the program.
 * @param {Start} start Emscripten's function, which makes the object that it is given into the instance.
 * @param {WebAssembly.Module} module
 * @param {string[]} words
 * @param {System} system
 * @param {object} settings Emscripten's.
 */
export function launch(start, module, words, system, settings) {
    const instance = /** @type {Instance} */ ({
        ...settings,
        arguments: [...words],
        thisProgram: "meshkiln",
    });
    const heap = new Heap(instance);
    instance.calls = {
        ...fileCalls(system, heap),
        ...folderCalls(system, heap),
        mk_os_core_count: () => system.coreCount,
        mk_host_has_drives: () => system.hasDrives,
        mk_host_has_terminal: () => system.hasTerminal,
        mk_host_process_id: () => system.processId,
        mk_host_progress: (stage, done) => system.progress?.(heap.text(stage), done),
    };
    return new Promise((resolve, reject) => {
        instance.instantiateWasm = (imports, receive) => {
            WebAssembly.instantiate(module, imports)
                .then((made) => receive(made, module))
                .catch(reject);
            return {};
        };
        start(instance).then(resolve, reject);
    });
}
