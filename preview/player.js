// Plays bakes on a canvas: one, or several side by side on one clock and camera. The last of them leads: the
// settings and the time are its own, and the others follow by name. It knows nothing else of the page, and
// draws only while something changes.
//
// Its events are "show" (other bakes), "change" (other settings, or other bakes), "frame", and "lost" and
// "restored" for the WebGL context.

import { OrbitCamera } from "./camera.js";
import { Cast, groundOf } from "./cast.js";
import { Exhibit } from "./exhibit.js";
import { Renderer } from "./renderer.js";
import { carrySettings, DEFAULT_SETTINGS, fitSettings } from "./settings.js";

/**
 * @typedef {import("./bake.js").Bake} Bake
 * @typedef {import("./settings.js").Settings} Settings
 */

/** In frames. Rounding must not leave a step just short of its frame, where a jump has yet to happen. */
const FRAME_SLACK = 1e-7;

export class Player extends EventTarget {
    /** @type {Readonly<Settings>} Change them with `set`. */
    settings = DEFAULT_SETTINGS;
    /** What the last frame had in view, of the leading bake. */
    drawn = { actors: 0, triangles: 0 };
    #canvas;
    #renderer;
    /** @type {{bake: Bake, cast: Cast}[]} */
    #panes = [];
    /** @type {Map<Bake, Exhibit>} Empty while the context is lost. */
    #exhibits = new Map();
    #paused = matchMedia("(prefers-reduced-motion: reduce)").matches;
    #requested = false;
    /** @type {number | undefined} */
    #lastTime;

    /** @param {HTMLCanvasElement} canvas */
    constructor(canvas) {
        super();
        this.#canvas = canvas;
        this.#renderer = new Renderer(canvas);
        this.camera = new OrbitCamera(canvas, () => this.redraw());
        new ResizeObserver(() => this.redraw()).observe(canvas);
        canvas.addEventListener("webglcontextlost", (event) => {
            event.preventDefault(); // asks for it back
            this.#exhibits.clear();
            this.#tell("lost");
        });
        canvas.addEventListener("webglcontextrestored", () => {
            this.#renderer = new Renderer(canvas);
            this.#upload(this.bakes);
            this.#tell("restored");
            this.redraw();
        });
    }

    get bakes() {
        return this.#panes.map((pane) => pane.bake);
    }

    /** The leading bake, if any is shown. */
    get bake() {
        return this.#panes.at(-1)?.bake;
    }

    get cast() {
        return this.#panes.at(-1)?.cast;
    }

    /** The outfits that may be on the stage. */
    get outfits() {
        const { mixed, outfit } = this.settings;
        return this.bake?.outfits.filter((_, index) => mixed || index === outfit) ?? [];
    }

    get playing() {
        return !this.#paused && Boolean(this.bake?.clips.some((clip) => clip.duration > 0));
    }

    get isLost() {
        return this.#renderer.gl.isContextLost();
    }

    /** Several bakes stand one above the other, and not from left to right. */
    get isStacked() {
        return this.#canvas.clientHeight > this.#canvas.clientWidth;
    }

    /** @param {string} type */
    #tell(type) {
        this.dispatchEvent(new Event(type));
    }

    /**
     * Leaves just these on the GPU. If one is refused, all stays as it was.
     * @param {Bake[]} bakes
     */
    #upload(bakes) {
        let kept = [...this.#exhibits.keys()];
        try {
            for (const bake of bakes) {
                if (!this.#exhibits.has(bake)) this.#exhibits.set(bake, new Exhibit(this.#renderer, bake));
            }
            kept = bakes;
        } catch (error) {
            if (!this.isLost) throw error; // or else they are uploaded when it is restored
        } finally {
            for (const [bake, exhibit] of this.#exhibits) {
                if (!kept.includes(bake) && this.#exhibits.delete(bake)) exhibit.dispose();
            }
        }
    }

    /**
     * Replaces what is shown, and keeps the settings, the time and the camera as far as they still apply.
     * @param {Bake[]} bakes
     */
    show(...bakes) {
        this.#upload(bakes);
        const [before, bake] = [this.#panes.at(-1), bakes.at(-1)];
        const ground = bake && groundOf(bake.payload);
        this.#panes = bakes.map((each) => ({ bake: each, cast: new Cast(each.payload, ground) }));
        this.settings =
            before && bake
                ? carrySettings(this.settings, before.bake, bake)
                : { ...this.settings, clip: 0, outfit: 0, hiddenParts: [] };
        if (bake) this.settings = fitSettings(this.settings, bake);
        this.#direct(0);
        this.#seekTime(before?.cast.lead.time ?? 0);
        this.#keepInView(before?.cast.sphere);
        this.#tell("show");
        this.#tell("change");
    }

    /**
     * Another clip starts from its beginning, with a cross-fade if one was playing.
     * @param {Partial<Settings>} changes
     */
    set(changes) {
        const [before, sphere] = [this.settings, this.cast?.sphere];
        this.settings = { ...before, ...changes };
        const { clip, crowdSize, travels, fadeSeconds } = this.settings;
        if (clip !== before.clip && this.cast?.finished) this.#paused = false;
        this.#direct(this.playing ? fadeSeconds : 0);
        if (crowdSize !== before.crowdSize || travels !== before.travels) this.reframe();
        else this.#keepInView(sphere);
        this.#tell("change");
    }

    /** @param {Bake} bake */
    #settingsOf(bake) {
        return carrySettings(this.settings, this.bake ?? bake, bake);
    }

    /** @param {number} fade seconds */
    #direct(fade) {
        for (const { bake, cast } of this.#panes) cast.direct(this.#settingsOf(bake), fade);
        this.redraw();
    }

    /** Plays or pauses. What has played to its end starts again. */
    toggle() {
        const { cast } = this;
        this.#paused = !this.#paused;
        if (this.playing && cast?.finished) this.#seekTime(this.settings.speed < 0 ? cast.clip.duration : 0);
        this.redraw();
    }

    /**
     * Pauses at a place in the clip.
     * @param {number} share from 0 to 1
     */
    seek(share) {
        this.#paused = true;
        this.#seekTime(Math.min(Math.max(share, 0), 1) * (this.cast?.clip.duration ?? 0));
    }

    /**
     * Pauses on a later or earlier frame. From between two frames, one step reaches either.
     * @param {number} frames
     */
    step(frames) {
        if (!this.cast) return;
        const { duration, frame_count: count } = this.cast.clip;
        const now = duration && (this.cast.lead.time / duration) * (count - 1);
        const from = frames > 0 ? Math.floor(now + 2 * FRAME_SLACK) : Math.ceil(now - 2 * FRAME_SLACK);
        const to = from + frames;
        this.seek(to && (to + FRAME_SLACK) / Math.max(count - 1, 1));
    }

    /** @param {number} time */
    #seekTime(time) {
        for (const { cast } of this.#panes) cast.seek(Math.min(time, cast.clip.duration));
        this.redraw();
    }

    /** A large crowd is looked into, not at: from far enough to see it all, it would be specks. */
    reframe() {
        if (!this.cast) return;
        const { centre, radius, crowdRadius } = this.cast.sphere;
        this.camera.frame(centre, Math.min(radius + 0.7 * (crowdRadius - radius), 14 * radius));
        this.redraw();
    }

    /**
     * Leaves the camera where the user put it, unless the model is now somewhere else.
     * @param {Cast["sphere"] | undefined} before
     */
    #keepInView(before) {
        if (!before || !this.cast) return this.reframe();
        const { centre, radius } = this.cast.sphere;
        const shift = Math.hypot(...centre.map((value, i) => value - before.centre[i]));
        if (shift + Math.abs(radius - before.radius) > 0.6 * Math.min(radius, before.radius)) this.reframe();
    }

    redraw() {
        if (!this.#requested) requestAnimationFrame((time) => this.#tick(time));
        this.#requested = true;
    }

    /** @param {number} time milliseconds */
    #tick(time) {
        this.#requested = false;
        const isSeen = this.settings.view !== "textures" && !this.isLost;
        const runs = isSeen && this.playing;
        if (runs) this.#advance(Math.min((time - (this.#lastTime ?? time)) / 1000, 0.25));
        this.#lastTime = runs && this.playing ? time : undefined;
        if (isSeen) this.#draw();
        this.#tell("frame");
    }

    /** @param {number} seconds */
    #advance(seconds) {
        const casts = this.#panes.map((pane) => pane.cast);
        for (const cast of casts) cast.advance(seconds);
        const leader = /** @type {Cast} */ (casts.pop());
        for (const cast of casts) cast.follow(leader);
        this.#paused = leader.finished;
        this.redraw();
    }

    #draw() {
        const canvas = this.#canvas;
        const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
            Math.max(Math.round(side * devicePixelRatio), 1),
        );
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
        this.#renderer.clear();
        if (!this.bake || !this.cast) return;

        const { camera, isStacked } = this;
        const count = this.#panes.length;
        const across = isStacked ? width : Math.floor(width / count);
        const down = isStacked ? Math.floor(height / count) : height;
        const shared = {
            camera,
            viewProjection: camera.project(across / devicePixelRatio, down / devicePixelRatio),
            sphere: this.cast.sphere,
            largestError: this.bake.payload.contents.largest_error,
        };
        this.#panes.forEach(({ bake, cast }, index) => {
            const [x, y] = isStacked ? [0, (count - 1 - index) * down] : [index * across, 0];
            const exhibit = this.#exhibits.get(bake);
            if (!exhibit) return;
            const settings = this.#settingsOf(bake);
            this.drawn = exhibit.draw(cast, settings, { ...shared, viewport: [x, y, across, down] });
        });
    }
}
