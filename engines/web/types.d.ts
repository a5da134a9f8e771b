/** A 4x4 matrix, column by column: the order of three.js's and Babylon.js's `toArray`. */
export type Matrix16 = number[];

export interface PlayOptions {
    /** Seconds into the clip. Default: its start, or its end when the speed is negative. */
    time?: number;
    /** 1 is the clip's own pace, 0 holds it, and below 0 plays it backwards. Default: unchanged. */
    speed?: number;
    /** Wrap around, or play once and hold the last pose. Default: what the bake found. */
    loop?: boolean;
    /** Seconds to cross-fade from what was playing. */
    fade?: number;
}

export interface Placement {
    position?: readonly number[];
    /** A quaternion (x, y, z, w). */
    rotation?: readonly number[];
    /** Radians about +Y, instead of `rotation`. */
    yaw?: number;
    scale?: number;
}

export interface ActorOptions extends Placement, Omit<PlayOptions, "fade"> {
    /** A name or an index. Default: the first. */
    clip?: string | number;
    /** An outfit, by name or index. Default: the first. */
    variant?: string | number;
    tint?: readonly number[];
    opacity?: number;
    custom?: readonly number[];
}

/** A clip that plays once has reached its end, or one that loops has wrapped. */
export type CrowdEvent = "finished" | "looped";

/** One member of a crowd. Changes show at the crowd's next `update`. */
export interface Actor {
    /** Where it stands within the crowd. Write to it, or call `place`. Root motion moves it. */
    readonly matrix: Matrix16;
    /** The name of the clip that is playing. */
    readonly clip: string;
    /** A clip that plays once has reached its end. */
    readonly finished: boolean;
    /** The name of its outfit. */
    readonly variant: string;
    time: number;
    speed: number;
    loop: boolean;
    visible: boolean;
    /** Whether the bake's root motion, if it has any, moves `matrix`. Default: true. */
    rootMotion: boolean;
    /** Linear red, green and blue. They multiply the colour of the materials that the bake names, or of all. */
    tint: number[];
    /** From 0 to 1. Opaque materials and shadows fade by dithering. */
    opacity: number;
    /** Four numbers for a shader of your own. */
    custom: number[];

    /** Sets the whole of `matrix`. */
    place(placement: Placement): void;
    play(clip: string | number, options?: PlayOptions): void;
    wear(variant: string | number): void;
    /** Where a socket is now, within the crowd. */
    socket(socket: string | number): Matrix16;
}

export interface Crowd {
    readonly clips: readonly { readonly name: string; readonly duration: number; readonly loop: boolean }[];
    readonly sockets: readonly string[];
    readonly variants: readonly string[];
    readonly actors: ReadonlySet<Actor>;
    /** A simpler mesh is drawn once its error looks smaller than this angle, in radians. Default: 0.002. */
    lodTolerance: number;

    add(options?: ActorOptions): Actor;
    remove(actor: Actor): void;
    /** Calls `listener` during `update`, until the function that this returns is called. */
    on(event: CrowdEvent, listener: (actor: Actor) => void): () => void;
}

/** What NAME.files.js exports: a bake's files, under the URLs that a bundler gave them. */
export interface BakeFiles {
    readonly manifest: string;
    readonly files: Readonly<Record<string, URL>>;
}

export interface MaterialOptions {
    /** Whether an actor's tint applies. Default: yes, unless the bake lists others with `--tint`. */
    tinted?: boolean;
}

export interface LoadOptions {
    /**
     * The shader keeps the time of actors that nothing touches, which then cost no script time and no upload.
     * Get `matrix`, `tint` and `custom` from the actor for each change: a kept array is not watched.
     */
    shaderTime?: boolean;
    /** Reads the manifest's files instead of `fetch`. It is given their URLs. */
    read?: (url: string) => Promise<Uint8Array>;
}
