// One member of a crowd. types.d.ts documents what users see of it.

import { indexIn } from "./manifest.js";
import { Playhead, travels } from "./playhead.js";
import { matrixOf, mixTransforms, multiply, NO_TRANSFORM } from "./transform.js";

/** @import { Actor, ActorOptions, Crowd, Placement, PlayOptions } from "./types.js" */
/** @typedef {Pick<Crowd, "sockets" | "variants"> & {clips: import("./manifest.js").Clip[]}} Repertoire */

// Actors share these until a script asks for their own, so a plain crowd has less memory to go through.
const UNTINTED = [1, 1, 1];
const NO_CUSTOM = [0, 0, 0, 0];

/** @implements {Actor} */
export class CrowdActor {
    variantIndex = 0;
    /** The share that `fading` still has in the pose. */
    fade = 0;
    /** A script may have changed it since the crowd last looked. */
    touched = true;
    /** @type {import("./idle.js").Rest | undefined} Set while the shader keeps its time. */
    rest;
    /** @type {import("./batch.js").Batch | undefined} */
    batch;
    /** Its place in `batch`. */
    instance = 0;
    /** Its numbers, which can be reached here without touching it. */
    values = { matrix: matrixOf(NO_TRANSFORM), tint: UNTINTED, opacity: 1, custom: NO_CUSTOM };
    #visible = true;
    #rootMotion = true;
    #fadeSeconds = 0;
    #hadFinished = false;
    #repertoire;

    /**
     * @param {Repertoire} repertoire
     * @param {ActorOptions} options
     */
    constructor(repertoire, options) {
        this.#repertoire = repertoire;
        this.playing = this.#cue(options.clip ?? 0, { ...options, speed: options.speed ?? 1 });
        this.fading = this.playing;
        this.place(options);
        this.wear(options.variant ?? 0);
        if (options.tint) Object.assign(this.tint, options.tint);
        if (options.custom) Object.assign(this.custom, options.custom);
        this.values.opacity = options.opacity ?? 1;
    }

    /** Comes before any change, and before handing out an array that a script can change. */
    #touch() {
        this.touched = true;
        this.rest?.end();
        return this;
    }

    get clip() {
        return this.playing.clip.name;
    }

    get variant() {
        return this.#repertoire.variants[this.variantIndex];
    }

    get finished() {
        return !this.loop && this.time === (this.speed < 0 ? 0 : this.playing.clip.duration);
    }

    /** Only its clip's time changes, so the shader can play it. */
    get isSteady() {
        const moves = this.#rootMotion && travels(this.playing.clip) && this.speed && !this.finished;
        return this.fade === 0 && !moves;
    }

    get time() {
        this.rest?.catchUp();
        return this.playing.time;
    }

    set time(time) {
        this.#touch().playing.seek(time);
    }

    get speed() {
        return this.playing.speed;
    }

    set speed(speed) {
        this.#touch().playing.speed = speed;
    }

    get loop() {
        return this.playing.loop;
    }

    set loop(loop) {
        this.#touch().playing.loop = loop;
    }

    get visible() {
        return this.#visible;
    }

    set visible(visible) {
        this.#touch().#visible = visible;
    }

    get rootMotion() {
        return this.#rootMotion;
    }

    set rootMotion(rootMotion) {
        this.#touch().#rootMotion = rootMotion;
    }

    get matrix() {
        return this.#touch().values.matrix;
    }

    set matrix(matrix) {
        this.#touch().values.matrix = matrix;
    }

    get tint() {
        if (this.values.tint === UNTINTED) this.values.tint = [...UNTINTED];
        return this.#touch().values.tint;
    }

    set tint(tint) {
        Object.assign(this.tint, tint);
    }

    get opacity() {
        return this.values.opacity;
    }

    set opacity(opacity) {
        this.#touch().values.opacity = opacity;
    }

    get custom() {
        if (this.values.custom === NO_CUSTOM) this.values.custom = [...NO_CUSTOM];
        return this.#touch().values.custom;
    }

    set custom(custom) {
        Object.assign(this.custom, custom);
    }

    /** @param {Placement} placement */
    place({
        position = [0, 0, 0],
        yaw = 0,
        rotation = [0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2)],
        scale = 1,
    }) {
        const placed = matrixOf({ translation: position, rotation, scale: [scale, scale, scale] });
        Object.assign(this.matrix, placed);
    }

    /**
     * @param {string | number} name
     * @param {PlayOptions} options
     * @returns {Playhead}
     */
    #cue(name, { time, speed = this.speed, loop }) {
        const { clips } = this.#repertoire;
        const clip =
            clips[
                indexIn(
                    "clip",
                    clips.map((each) => each.name),
                    name,
                )
            ];
        const playhead = new Playhead(clip, loop ?? clip.loop, speed);
        playhead.seek(time ?? (speed < 0 ? clip.duration : 0));
        return playhead;
    }

    /**
     * @param {string | number} clip
     * @param {PlayOptions} [options]
     */
    play(clip, options = {}) {
        const next = this.#cue(clip, options);
        this.#touch();
        this.#hadFinished = false;
        this.#fadeSeconds = options.fade ?? 0;
        // The shader blends two clips, so a fade that is cut short leaves from the one that shows more.
        if (this.fade <= 0.5) this.fading = this.playing;
        this.playing = next;
        this.fade = this.#fadeSeconds > 0 ? 1 : 0;
    }

    /** @param {string | number} variant */
    wear(variant) {
        this.#touch().variantIndex = indexIn("variant", this.#repertoire.variants, variant);
    }

    /** @param {string | number} socket */
    socket(socket) {
        const index = indexIn("socket", this.#repertoire.sockets, socket);
        this.rest?.catchUp();
        const [now, before] = [this.playing, this.fading].map((playhead) => {
            const track = playhead.clip.sockets?.[index];
            return track ? playhead.sample(track) : NO_TRANSFORM;
        });
        return multiply(this.values.matrix, matrixOf(mixTransforms(now, before, this.fade)));
    }

    /**
     * @param {number} seconds
     * @returns {import("./types.js").CrowdEvent | undefined} what became of its clip
     */
    advance(seconds) {
        let moved = this.playing.advance(seconds);
        if (this.fade > 0) {
            this.fade = Math.min(Math.max(this.fade - seconds / this.#fadeSeconds, 0), 1);
            const before = this.fading.advance(seconds);
            if (moved !== NO_TRANSFORM) moved = mixTransforms(moved, before, this.fade);
        }
        if (this.#rootMotion && moved !== NO_TRANSFORM) {
            Object.assign(this.values.matrix, multiply(this.values.matrix, matrixOf(moved)));
        }
        const hadFinished = this.#hadFinished;
        this.#hadFinished = this.finished;
        if (this.#hadFinished && !hadFinished) return "finished";
        return this.playing.laps ? "looped" : undefined;
    }
}
