// A System whose files are in memory. Its working folder is its root, and it has no symbolic links.

import { systemError } from "./host.js";

/** @import { Status, System } from "./internal.js" */

/**
 * A file has `bytes`, of which `size` are in use. A folder has `children`.
 * @typedef {{ number: number, bytes: Uint8Array, size: number, children?: Map<string, Entry> }} Entry
 */

/** @param {string} path */
function namesOf(path) {
    const names = [];
    for (const name of path.split("/")) {
        if (name === "..") names.pop();
        else if (name && name !== ".") names.push(name);
    }
    return names;
}

/** @param {Entry} entry */
function childrenOf(entry) {
    if (!entry.children) throw systemError("ENOTDIR");
    return entry.children;
}

/** @implements {System} */
export class MemorySystem {
    coreCount = 1;
    hasDrives = false;
    hasTerminal = false;
    processId = 1;
    printed = ["", "", ""];

    #decoders = this.printed.map(() => new TextDecoder());
    /** By number, which is also an open file's handle. @type {Entry[]} */
    #entries = [];
    #root = this.#make(new Map());
    #givenCount;

    /**
     * @param {[string, Uint8Array][]} files
     * @param {(stage: string, done: number) => void} progress
     */
    constructor(files, progress) {
        this.progress = progress;
        for (const [path, bytes] of files) {
            try {
                this.#give(path, bytes);
            } catch {
                throw new TypeError(`the path '${path}' clashes with another file or folder`);
            }
        }
        this.#givenCount = this.#entries.length;
    }

    /** @type {(path: string, bytes: Uint8Array) => void} */
    #give(path, bytes) {
        let folder = childrenOf(this.#root);
        for (const name of namesOf(path).slice(0, -1)) {
            const child = folder.get(name) ?? this.#make(new Map());
            folder.set(name, child);
            folder = childrenOf(child);
        }
        this.#add(path, Object.assign(this.#make(), { bytes, size: bytes.length }));
    }

    /**
     * The files that were not given, by path.
     * @returns {[string, Uint8Array<ArrayBuffer>][]}
     */
    written(folder = this.#root, prefix = "") {
        return [...childrenOf(folder)].flatMap(([name, entry]) => {
            if (entry.children) return this.written(entry, `${prefix}${name}/`);
            return entry.number < this.#givenCount ? [] : [[prefix + name, entry.bytes.slice(0, entry.size)]];
        });
    }

    /** @param {Map<string, Entry>} [children] */
    #make(children) {
        /** @type {Entry} */
        const entry = { number: this.#entries.length, bytes: new Uint8Array(), size: 0, children };
        this.#entries.push(entry);
        return entry;
    }

    /** @param {string[]} names */
    #find(names) {
        let entry = this.#root;
        for (const name of names) {
            const child = childrenOf(entry).get(name);
            if (!child) throw systemError("ENOENT");
            entry = child;
        }
        return entry;
    }

    /** @type {(path: string) => [Map<string, Entry>, string]} */
    #placeOf(path) {
        const names = namesOf(path);
        const name = names.pop();
        if (!name) throw systemError("EEXIST");
        return [childrenOf(this.#find(names)), name];
    }

    /** @type {(path: string, entry: Entry) => number} */
    #add(path, entry) {
        const [folder, name] = this.#placeOf(path);
        if (folder.has(name)) throw systemError("EEXIST");
        folder.set(name, entry);
        return entry.number;
    }

    /** @param {string} path */
    #remove(path) {
        const [folder, name] = this.#placeOf(path);
        folder.delete(name);
    }

    /** @type {System["print"]} */
    print(stream, bytes) {
        this.printed[stream] += this.#decoders[stream].decode(bytes, { stream: true });
    }

    /** @type {System["open"]} */
    open(path, how) {
        return how === "read" ? this.#find(namesOf(path)).number : this.#add(path, this.#make());
    }

    /** @type {System["read"]} */
    read(file, offset, bytes) {
        const entry = this.#entries[file];
        const part = entry.bytes.subarray(offset, Math.min(offset + bytes.length, entry.size));
        bytes.set(part);
        return part.length;
    }

    /** @type {System["write"]} */
    write(file, offset, bytes) {
        const entry = this.#entries[file];
        const size = Math.max(entry.size, offset + bytes.length);
        if (size > entry.bytes.length) {
            const earlier = entry.bytes;
            try {
                entry.bytes = new Uint8Array(Math.max(size, Math.ceil(1.5 * earlier.length)));
            } catch {
                throw systemError("ENOMEM");
            }
            entry.bytes.set(earlier);
        }
        entry.bytes.set(bytes, offset);
        entry.size = size;
    }

    close() {}

    /** Only a folder is neither a file nor absent. */
    overwrite() {
        throw systemError("EISDIR");
    }

    /** @type {(pathOrFile: string | number) => Status} */
    status(pathOrFile) {
        const entry =
            typeof pathOrFile === "number" ? this.#entries[pathOrFile] : this.#find(namesOf(pathOrFile));
        const kind = entry.children ? "folder" : "file";
        return { kind, size: BigInt(entry.size), modified: 0n, volume: 0n, number: BigInt(entry.number) };
    }

    /** @type {System["realPath"]} */
    realPath(path) {
        const names = namesOf(path);
        this.#find(names);
        return `/${names.join("/")}`;
    }

    /** @type {System["list"]} */
    list(folder) {
        return [...childrenOf(this.#find(namesOf(folder))).keys()];
    }

    /** @type {System["replace"]} */
    replace(from, to) {
        const entry = this.#find(namesOf(from));
        const [folder, name] = this.#placeOf(to);
        if (folder.get(name)?.children) throw systemError("EISDIR");
        this.#remove(from);
        folder.set(name, entry);
    }

    /** @type {System["link"]} */
    link(from, to) {
        this.#add(to, this.#find(namesOf(from)));
    }

    /** @type {System["removeFile"]} */
    removeFile(path) {
        if (this.#find(namesOf(path)).children) throw systemError("EISDIR");
        this.#remove(path);
    }

    /** @type {System["makeFolder"]} */
    makeFolder(path) {
        this.#add(path, this.#make(new Map()));
    }

    /** @type {System["removeFolder"]} */
    removeFolder(path) {
        if (this.list(path).length > 0) throw systemError("ENOTEMPTY");
        this.#remove(path);
    }

    /** Nobody else can see these folders. */
    tryLock() {
        return 0;
    }

    unlock() {}
}
