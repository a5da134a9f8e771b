import { Quat, Vec3 } from "cc";

// These mirror the manifest.
export interface Track {
    translation: number[];
    rotation?: number[];
    scale?: number[];
}

export interface Clip {
    name: string;
    first_frame: number;
    frame_count: number;
    duration: number;
    loop: boolean;
    steps: { frame: number; time: number }[];
    bounds: { min: number[]; max: number[] };
    root_motion?: Track;
    sockets?: Track[];
}

export interface Variant {
    name: string;
    lods?: { error: number }[];
}

export interface Manifest {
    clips: Clip[];
    sockets?: string[];
    lods?: { error: number }[];
    variants?: Variant[];
    tinted?: string[];
}

/** Scales, rotates, then translates. */
export class Placement {
    readonly position = new Vec3();
    readonly rotation = new Quat();
    readonly scale = new Vec3(1, 1, 1);

    static at(track: Track, frame: number): Placement {
        const key = new Placement();
        Vec3.fromArray(key.position, track.translation, 3 * frame);
        if (track.rotation) Quat.fromArray(key.rotation, track.rotation, 4 * frame);
        if (track.scale) Vec3.fromArray(key.scale, track.scale, 3 * frame);
        return key;
    }

    mix(other: Placement, share: number): this {
        Vec3.lerp(this.position, this.position, other.position, share);
        Vec3.lerp(this.scale, this.scale, other.scale, share);
        if (Quat.dot(this.rotation, other.rotation) < 0) Quat.multiplyScalar(this.rotation, this.rotation, -1);
        Quat.normalize(this.rotation, Quat.lerp(this.rotation, this.rotation, other.rotation, share));
        return this;
    }

    // These two are for root motion, which has no scale.
    append(local: Placement): this {
        Vec3.add(this.position, this.position, Vec3.transformQuat(new Vec3(), local.position, this.rotation));
        Quat.multiply(this.rotation, this.rotation, local.rotation);
        return this;
    }

    invert(): this {
        Quat.conjugate(this.rotation, this.rotation);
        Vec3.transformQuat(this.position, Vec3.negate(this.position, this.position), this.rotation);
        return this;
    }
}

/** A place in one clip. */
export class Playhead {
    readonly clip: Clip;
    /** How many times the last advance wrapped. */
    laps = 0;
    readonly onUse?: () => void;

    private seconds: number;
    private rate: number;
    private wraps: boolean;

    /** `onUse` is called before its time, speed or loop is read or set. */
    constructor(clip: Clip, speed: number, loop: boolean, onUse?: () => void) {
        this.clip = clip;
        this.seconds = speed < 0 ? clip.duration : 0;
        this.rate = speed;
        this.wraps = loop;
        this.onUse = onUse;
    }

    get time(): number { return this.used().seconds; }
    set time(time: number) { this.used().seconds = time; }
    get speed(): number { return this.used().rate; }
    set speed(speed: number) { this.used().rate = speed; }
    get loop(): boolean { return this.used().wraps; }
    set loop(loop: boolean) { this.used().wraps = loop; }

    get finished(): boolean {
        return !this.loop && (this.rate < 0 ? this.seconds <= 0 : this.seconds >= this.clip.duration);
    }

    /** Frame a, frame b, the share of b and then `last`, as the shader takes them. */
    cursor(last: number): number[] {
        const [a, b, blend] = this.framesAt(this.time);
        return [this.clip.first_frame + a, this.clip.first_frame + b, blend, last];
    }

    sample(track: Track, seconds = this.time): Placement {
        const [a, b, blend] = this.framesAt(seconds);
        return Placement.at(track, a).mix(Placement.at(track, b), blend);
    }

    /** Returns any root motion on the way, in the space where it began. */
    advance(seconds: number): Placement | undefined {
        const { frame_count: frameCount, root_motion: root } = this.clip;
        this.seek(this.time); // a script may have set it outside the clip, which is no travel
        const before = this.seconds;
        const laps = (this.laps = this.seek(before + seconds * this.rate));
        if (!root) return undefined;

        const travel = this.sample(root, before).invert();
        const lap = Placement.at(root, frameCount - 1).append(Placement.at(root, 0).invert());
        if (laps < 0) lap.invert();
        for (let i = 0; i < Math.abs(laps); i++) travel.append(lap);
        return travel.append(this.sample(root));
    }

    /** Returns how many times the time wrapped. The duration itself is the last frame, even in a loop. */
    seek(seconds: number): number {
        const { duration } = this.clip;
        const laps = this.wraps && duration > 0 && seconds !== duration ? Math.floor(seconds / duration) : 0;
        this.seconds = Math.min(Math.max(seconds - laps * duration, 0), duration);
        return laps;
    }

    private used(): this {
        this.onUse?.();
        return this;
    }

    private framesAt(seconds: number): [number, number, number] {
        const { duration, frame_count: frameCount, steps } = this.clip;
        const x = duration > 0 ? Math.min(Math.max(seconds / duration, 0), 1) * (frameCount - 1) : 0;
        const frame = Math.min(Math.floor(x), Math.max(frameCount - 2, 0));
        const step = steps.find((candidate) => candidate.frame === frame);
        return [frame, Math.min(frame + 1, frameCount - 1), step ? Number(seconds >= step.time) : x - frame];
    }
}

export function findNamed(names: string[], wanted: string | number): number {
    const index = typeof wanted === "number" ? wanted : names.indexOf(wanted);
    if (names[index] === undefined) throw new Error(`The bake has nothing called ${wanted}`);
    return index;
}

/** One character's animation: a clip, and the one that it is fading from. */
export class Playback {
    private readonly manifest: Manifest;
    private head: Playhead;
    private fading: Playhead;
    private fade = 0;
    private fadeSeconds = 0;
    private finishWasHeard = false;
    private readonly onUse?: () => void;

    constructor(manifest: Manifest, onUse?: () => void) {
        this.manifest = manifest;
        this.onUse = onUse;
        this.head = this.fading = new Playhead(manifest.clips[0], 1, manifest.clips[0].loop, onUse);
    }

    /** Set its time, speed and loop at will. */
    get current(): Playhead { return this.head; }
    set current(head: Playhead) {
        this.onUse?.();
        this.head = head;
    }

    get isFading(): boolean {
        return this.fade > 0;
    }

    get finished(): boolean {
        return this.head.finished;
    }

    get cursor(): number[] {
        return this.current.cursor(this.fade);
    }

    get otherCursor(): number[] {
        return this.fading.cursor(0);
    }

    /** Starts a clip, by name or number. It loops if the bake says so, unless `loop` is given. */
    play(wanted: string | number, fadeSeconds = 0, loop?: boolean): void {
        const { clips } = this.manifest;
        const clip = clips[findNamed(clips.map(({ name }) => name), wanted)];
        // The shader blends two clips, so a fade that is cut short leaves from the one that shows more.
        if (this.fade <= 0.5) this.fading = this.current;
        this.fade = fadeSeconds > 0 ? 1 : 0;
        this.fadeSeconds = fadeSeconds;
        this.current = new Playhead(clip, this.current.speed, loop ?? clip.loop, this.onUse);
        this.finishWasHeard = false;
    }

    /** True once for each time that a clip reaches its end. */
    takeFinish(): boolean {
        const wasHeard = this.finishWasHeard;
        this.finishWasHeard = this.finished;
        return this.finishWasHeard && !wasHeard;
    }

    /** What the shader takes in place of the two cursors to keep the time itself, from `clock` on. */
    clocked(clock: number): [number[], number[]] {
        const { clip, time, loop } = this.current;
        const number = clip.steps.length > 0 ? this.manifest.clips.indexOf(clip) : -1;
        return [[clip.first_frame, clip.frame_count, clip.duration, loop ? -1 : -2], [time, this.current.speed, clock, number]];
    }

    /** Until a clip that plays once ends or, with `laps`, a loop wraps. */
    secondsToEvent(laps: boolean): number {
        const { clip, time, speed, loop } = this.current;
        if (this.finished || speed === 0 || clip.duration === 0 || (loop && !laps)) return Infinity;
        return ((speed < 0 ? 0 : clip.duration) - time) / speed;
    }

    /** Call once a frame. Returns any root motion, in the character's own space. */
    advance(seconds: number): Placement | undefined {
        this.finishWasHeard &&= this.finished;
        const travel = this.current.advance(seconds);
        if (this.fade === 0) return travel;
        this.fade = Math.min(Math.max(this.fade - seconds / this.fadeSeconds, 0), 1);
        const other = this.fading.advance(seconds);
        return other && travel?.mix(other, this.fade);
    }

    /** Where a socket is, in the character's own space. */
    socket(wanted: string | number): Placement {
        const index = findNamed(this.manifest.sockets ?? [], wanted);
        const sample = (head: Playhead) => head.sample((head.clip.sockets ?? [])[index]);
        return this.fade > 0 ? sample(this.current).mix(sample(this.fading), this.fade) : sample(this.current);
    }
}
