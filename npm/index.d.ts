import type { BakeOptions } from "./options.js";

export type { BakeOptions };

type Contents = Uint8Array | ArrayBuffer | string;

/** Files by path, with "/" between folders, as in "textures/skin.png". They are copied, and never changed. */
export type Files = Record<string, Contents> | Map<string, Contents>;

export interface Progress {
    /** For people to read. */
    stage: string;
    /** Of this stage, from 0 to 1. */
    done: number;
}

export interface Control {
    onProgress?(progress: Progress): void;
    /** Stops the work at once. The promise rejects with the signal's reason. */
    signal?: AbortSignal;
}

export interface Warning {
    /** One of those in docs/warnings.md. */
    code: string;
    file: string;
    message: string;
    count: number;
}

/** What `meshkiln bake --json` prints. docs/commands.md has the other keys. Lengths are in metres. */
export interface BakeReport {
    /** Its name among the files. */
    manifest: string;
    mode: string;
    vertices: number;
    triangles: number;
    frames: number;
    texture_bytes: number;
    /** Absent with `no-measure`. */
    max_error?: number;
    model_size: number;
    clips: { name: string; frame_count: number; duration: number; loop: boolean; [key: string]: unknown }[];
    [key: string]: unknown;
}

export interface BakeResult {
    files: Record<string, Uint8Array<ArrayBuffer>>;
    report: BakeReport;
    warnings: Warning[];
}

export interface RunResult {
    /** The exit status: 0 is success. */
    status: number;
    stdout: string;
    stderr: string;
    /** Those that the command wrote, by path. */
    files: Record<string, Uint8Array<ArrayBuffer>>;
}

export type ErrorKind = "argument" | "input" | "unsupported" | "io" | "limit" | "memory";

export class MeshkilnError extends Error {
    private constructor();
    readonly kind: ErrorKind;
    /** These two may be empty. */
    readonly file: string;
    readonly place: string;
    readonly cause: string;
    /** Those that came before the error. */
    readonly warnings: Warning[];
}

/** Bakes `options.model`, which is among `files`, in a worker. A bake that fails rejects with a MeshkilnError. */
export function bake(files: Files, options: BakeOptions, control?: Control): Promise<BakeResult>;

/** Runs any command line, such as ["info", "hero.glb", "--json"], in a worker whose folder holds `files`. */
export function run(words: readonly string[], files?: Files, control?: Control): Promise<RunResult>;
