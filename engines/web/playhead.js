// A place in one clip: the two frames that it lies between, and what the clip's tracks hold there.

import { chainRigid, invertRigid, mixTransforms, NO_TRANSFORM } from "./transform.js";

/**
 * @param {import("./manifest.js").Track} track
 * @param {number} frame
 */
function transformAt(track, frame) {
    return {
        translation: track.translation.slice(3 * frame, 3 * frame + 3),
        rotation: track.rotation?.slice(4 * frame, 4 * frame + 4) ?? NO_TRANSFORM.rotation,
        scale: track.scale?.slice(3 * frame, 3 * frame + 3) ?? NO_TRANSFORM.scale,
    };
}

/**
 * @param {{frame: number, time: number}[]} steps in ascending order
 * @param {number} frame
 */
function findStep(steps, frame) {
    let [low, high] = [0, steps.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (steps[middle].frame === frame) return steps[middle];
        if (steps[middle].frame < frame) low = middle + 1;
        else high = middle;
    }
    return undefined;
}

/** @type {WeakMap<import("./manifest.js").Clip, boolean>} */
const TRAVELLING_CLIPS = new WeakMap();

/**
 * Whether a clip's root motion goes anywhere.
 * @param {import("./manifest.js").Clip} clip
 */
export function travels(clip) {
    if (!TRAVELLING_CLIPS.has(clip)) {
        const { translation = [], rotation = [] } = clip.root_motion ?? {};
        const moves = translation.some((value, i) => value !== translation[i % 3]);
        TRAVELLING_CLIPS.set(clip, moves || rotation.some((value, i) => value !== rotation[i % 4]));
    }
    return TRAVELLING_CLIPS.get(clip);
}

export class Playhead {
    time = 0;
    /** Frames a and b count from the clip's first. */
    a = 0;
    b = 0;
    blend = 0;
    /** How many times the last `advance` wrapped. */
    laps = 0;

    /**
     * @param {import("./manifest.js").Clip} clip
     * @param {boolean} loop
     * @param {number} speed
     */
    constructor(clip, loop, speed) {
        this.clip = clip;
        this.loop = loop;
        this.speed = speed;
    }

    /**
     * Goes to a time, which may lie outside the clip, and returns how many times that wrapped. The duration
     * itself is the last frame, even in a loop.
     * @param {number} time
     */
    seek(time) {
        const { duration, frame_count: count, steps } = this.clip;
        const laps = this.loop && duration > 0 && time !== duration ? Math.floor(time / duration) : 0;
        this.time = Math.min(Math.max(time - laps * duration, 0), duration);

        const x = duration > 0 ? (this.time / duration) * (count - 1) : 0;
        this.a = Math.min(Math.floor(x), Math.max(count - 2, 0));
        this.b = Math.min(this.a + 1, count - 1);
        const step = findStep(steps, this.a);
        this.blend = step ? Number(this.time >= step.time) : x - this.a;
        return laps;
    }

    /** @param {import("./manifest.js").Track} track of this clip */
    sample(track) {
        return mixTransforms(transformAt(track, this.a), transformAt(track, this.b), this.blend);
    }

    /**
     * Plays on, and returns how the root moved meanwhile, seen from where it was.
     * @param {number} seconds
     */
    advance(seconds) {
        const track = this.clip.root_motion;
        const before = track && this.sample(track);
        const laps = this.seek(this.time + seconds * this.speed);
        this.laps = laps;
        if (!before) return NO_TRANSFORM;

        let moved = invertRigid(before);
        if (laps) {
            const onward = chainRigid(
                transformAt(track, this.clip.frame_count - 1),
                invertRigid(transformAt(track, 0)),
            );
            const lap = laps > 0 ? onward : invertRigid(onward);
            for (let i = 0; i < Math.abs(laps); i++) moved = chainRigid(moved, lap);
        }
        return chainRigid(moved, this.sample(track));
    }

    /**
     * Writes the cursor that the shader takes.
     * @param {Float32Array} cursors
     * @param {number} at
     */
    write(cursors, at) {
        cursors[at] = this.clip.first_frame + this.a;
        cursors[at + 1] = this.clip.first_frame + this.b;
        cursors[at + 2] = this.blend;
    }
}
