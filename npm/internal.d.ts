import type { Progress, RunResult } from "./index.js";

export interface Status {
    kind: "file" | "folder" | "other";
    size: bigint;
    modified: bigint;
    volume: bigint;
    number: bigint;
}

/** What the program runs on. src/platform/platform.h has the rules. A failure throws, with a `code` as Node's do. */
export interface System {
    coreCount: number;
    hasDrives: boolean;
    hasTerminal: boolean;
    processId: number;
    print(stream: number, bytes: Uint8Array): void;
    progress?(stage: string, done: number): void;

    /** "alone" is asked only where there are drives. */
    open(path: string, how: "read" | "create" | "alone"): number;
    read(file: number, offset: number, bytes: Uint8Array): number;
    write(file: number, offset: number, bytes: Uint8Array): void;
    close(file: number): void;
    overwrite(path: string, bytes: Uint8Array): void;
    status(pathOrFile: string | number, followLinks: boolean): Status;

    realPath(path: string): string;
    list(folder: string): string[];
    replace(from: string, to: string): void;
    link(from: string, to: string): void;
    removeFile(path: string): void;
    makeFolder(path: string): void;
    removeFolder(path: string): void;
    tryLock(folder: string): number | "held" | "unavailable";
    unlock(lock: number): void;
}

/** Emscripten's `Module`. */
export interface Instance {
    arguments: string[];
    thisProgram: string;
    calls: Record<string, (...values: number[]) => unknown>;
    instantiateWasm(
        imports: WebAssembly.Imports,
        receive: (made: WebAssembly.Instance, module: WebAssembly.Module) => void,
    ): object;
    HEAPU8: Uint8Array;
    _malloc(size: number): number;
    _cli_interrupt(): void;
}

export type Start = (instance: Instance) => Promise<Instance>;

/** To a worker, and from it. */
export interface Request {
    module: WebAssembly.Module;
    words: string[];
    files: [string, Uint8Array][];
}
export type Reply = { progress: Progress } | { result: RunResult } | { error: Error };

/** What the API needs of a browser's Worker. */
export interface WorkerLike {
    postMessage(request: Request): void;
    terminate(): void;
    onmessage: ((event: any) => void) | null;
    onerror: ((event: any) => void) | null;
}
