import type { BakeReport, Warning } from "../npm/index.js";

/** By path, with "/" between folders. */
export type Files = Map<string, Uint8Array>;

/** Keys of a bake in a project file. */
export type Options = Record<string, any>;

/** "scene" is a further model. The next four are the keys that take the file. */
export type Role = "model" | "scene" | "wear" | "attach" | "clips-from" | "cache" | "unused";

export interface Part {
    file: string;
    role: Role;
    /** Those for this file alone, such as a prop's `bone`. */
    options: Options;
}

/** All that decides a bake. It is never changed, so an earlier one can be gone back to. */
export interface Work {
    files: Files;
    parts: Part[];
    options: Options;
}

/** What the studio reads of `meshkiln info --json`. */
export interface Info {
    triangles: number;
    bounds: { min: number[]; max: number[] } | null;
    nodes: { name: string }[];
    skins: { joints: number[] }[];
    clips: { name: string; duration: number; fps: number | null }[];
}

/** One of the `bones` of a pairing in `meshkiln dress --json`. */
export interface Pair {
    source: string;
    target: string | null;
    by: string;
}

export interface Baked {
    work: Work;
    name: string;
    /** The arguments of `meshkiln bake`, but for the folder. */
    words: string[];
    files: Record<string, Uint8Array>;
    report: BakeReport;
    warnings: Warning[];
}

/** A row of the option table. */
export interface Option {
    key: string;
    help: string;
    group: string;
    /** Such as "LENGTH". */
    valueName: string;
    isSwitch: boolean;
    repeats: boolean;
    choices?: string[];
    /** The keys that may qualify one of its files. */
    qualifiers: string[];
}

declare global {
    /** What build.js writes into the script. */
    const BUILT: {
        version: string;
        /** The properties of a bake, from `meshkiln help --schema`. */
        schema: Record<string, any>;
        /** By warning code, from docs/warnings.md. */
        remedies: Record<string, string>;
        /** Their code. */
        workers: { program: string; archive: string };
    };
}
