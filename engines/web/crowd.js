// A crowd with no engine in it: it plays its actors and sorts them into one batch of instances for each outfit
// and level of detail. An actor is awake, and played here in doubles, or idle, and played by the shader.

import { CrowdActor } from "./actor.js";
import { Batch } from "./batch.js";
import { Extent } from "./extent.js";
import { IdleActors } from "./idle.js";
import { variantsOf } from "./manifest.js";

/** @import { Actor, ActorOptions, Crowd, CrowdEvent } from "./types.js" */

/**
 * @typedef {object} View
 * @property {readonly number[]} [eye] within the crowd; it picks each actor's level of detail
 * @property {number} [fixedLevel] everyone's level when there is no eye
 * @property {(bounds: Extent) => boolean} [isSeen]
 */

/** @implements {Crowd} */
export class BatchedCrowd {
    /** @type {Set<CrowdActor>} */
    actors = new Set();
    lodTolerance = 0.002;
    /** @type {Set<CrowdActor>} */
    #awake = new Set();
    #idle = new IdleActors(this.#awake);
    /** @type {Record<CrowdEvent, Set<(actor: Actor) => void>>} */
    #listeners = { finished: new Set(), looped: new Set() };
    #levels;
    #shaderTime;

    /**
     * @param {import("./manifest.js").Manifest} manifest
     * @param {boolean} [shaderTime] whether actors may go idle
     */
    constructor(manifest, shaderTime = false) {
        const variants = variantsOf(manifest);
        this.clips = manifest.clips;
        this.sockets = manifest.sockets ?? [];
        this.variants = variants.map((variant) => variant.name);
        this.#levels = variants.map((variant) => variant.levels.map((level) => new Batch(level)));
        this.batches = this.#levels.flat();
        this.#shaderTime = shaderTime;
    }

    /** What the shader plays idle actors by, in seconds. */
    get clock() {
        return this.#idle.clock;
    }

    /** @param {ActorOptions} [options] */
    add(options = {}) {
        const actor = new CrowdActor(this, options);
        this.actors.add(actor);
        this.#awake.add(actor);
        return actor;
    }

    /** @param {Actor} member */
    remove(member) {
        const actor = /** @type {CrowdActor} */ (member);
        if (!this.actors.delete(actor)) return;
        this.#idle.wake(actor);
        this.#awake.delete(actor);
        actor.batch?.remove(actor);
    }

    /** @type {Crowd["on"]} */
    on(event, listener) {
        const listeners = this.#listeners[event];
        if (!listeners) throw new RangeError(`no event "${event}"; there are "finished" and "looped"`);
        if (event === "looped" && !listeners.size) this.#wakeAll();
        listeners.add(listener);
        return () => void listeners.delete(listener);
    }

    #wakeAll() {
        for (const actor of this.actors) this.#idle.wake(actor);
    }

    /** @param {number} seconds */
    advance(seconds) {
        if (seconds < 0) this.#wakeAll();
        else this.#idle.advance(seconds);
        /** @type {[CrowdEvent, CrowdActor][]} */
        const heard = [];
        for (const actor of this.#awake) {
            const event = actor.advance(seconds);
            if (event && this.#listeners[event].size) heard.push([event, actor]);
        }
        // Listeners come last, as they may add, remove and change actors.
        for (const [event, actor] of heard) {
            for (const listener of this.#listeners[event]) if (this.actors.has(actor)) listener(actor);
        }
    }

    /**
     * Brings the batches up to date.
     * @param {View} view
     */
    gather(view) {
        for (const batch of this.batches) batch.bounds.clear();
        this.#gatherAwake(view);
        this.#idle.limitCells();
        for (const cell of this.#idle.cells.values()) {
            const batch = this.#batchFor(view, cell.variantIndex, cell.bounds, cell.scale);
            const isSeen = view.isSeen?.(cell.bounds) ?? true;
            batch.bounds.include(cell.bounds);
            if (batch === cell.batch && isSeen === cell.isSeen) continue;
            Object.assign(cell, { batch, isSeen });
            for (const actor of cell.actors) batch.put(actor, isSeen);
        }
    }

    /** @param {View} view */
    #gatherAwake(view) {
        const bounds = new Extent();
        this.#idle.wakesForLaps = this.#listeners.looped.size > 0;
        for (const actor of this.#awake) {
            const goesIdle = this.#shaderTime && !actor.touched && actor.isSteady;
            actor.touched = false;
            if (!actor.visible) actor.batch?.remove(actor);
            if (goesIdle) this.#idle.add(actor);
            if (goesIdle || !actor.visible) continue;

            const { matrix } = actor.values;
            bounds.clear();
            bounds.includeTransformed(actor.playing.clip.bounds, matrix);
            if (actor.fade > 0) bounds.includeTransformed(actor.fading.clip.bounds, matrix);
            const scale = Math.sqrt(matrix[0] ** 2 + matrix[1] ** 2 + matrix[2] ** 2);
            const batch = this.#batchFor(view, actor.variantIndex, bounds, scale);
            batch.bounds.include(bounds);
            batch.put(actor, view.isSeen?.(bounds) ?? true);
        }
    }

    /**
     * @param {View} view
     * @param {number} variantIndex
     * @param {Extent} bounds
     * @param {number} scale
     */
    #batchFor({ eye, fixedLevel = 0 }, variantIndex, bounds, scale) {
        const levels = this.#levels[variantIndex];
        let level = Math.min(eye ? Infinity : fixedLevel, levels.length - 1);
        if (eye && level) {
            const allowed = (this.lodTolerance * bounds.distanceTo(eye)) / scale;
            while (level > 0 && levels[level].error >= allowed) level--;
        }
        return levels[level];
    }
}
