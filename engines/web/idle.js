// The actors that nothing touches, whose time the shader keeps. They are grouped in the cells of a grid, and
// culling and levels of detail look at cells, so an update's cost does not grow with their number. An actor wakes
// when a script touches it, or just before an event of its clip is due.

import { Extent } from "./extent.js";

/** @import { CrowdActor } from "./actor.js" */

/** With more cells than this, they are made larger. */
const MOST_CELLS = 1024;
const ALARMS_A_SECOND = 8;

/** Neighbours in one outfit. Its bounds only grow; it goes with its last actor. */
class Cell {
    /** @type {Set<CrowdActor>} */
    actors = new Set();
    bounds = new Extent();
    /** The largest of its actors'. */
    scale = 0;
    /** @type {import("./batch.js").Batch | undefined} Where all its actors are, if they have been put there. */
    batch;
    isSeen = false;

    /**
     * @param {string} key
     * @param {number} variantIndex
     */
    constructor(key, variantIndex) {
        this.key = key;
        this.variantIndex = variantIndex;
    }
}

/** One actor's time among the idle. */
export class Rest {
    /** @type {Cell | undefined} */
    cell;
    /** @type {Set<CrowdActor> | undefined} */
    alarm;
    #actor;
    #idle;

    /**
     * @param {CrowdActor} actor
     * @param {IdleActors} idle
     */
    constructor(actor, idle) {
        this.#actor = actor;
        this.#idle = idle;
        /** The clock at which the actor's playhead is right. */
        this.since = idle.clock;
        this.isPlaying = actor.speed !== 0 && actor.playing.clip.duration > 0 && !actor.finished;
    }

    catchUp() {
        const { playing } = this.#actor;
        if (this.isPlaying) playing.seek(playing.time + (this.#idle.clock - this.since) * playing.speed);
        this.since = this.#idle.clock;
    }

    end() {
        this.#idle.wake(this.#actor);
    }
}

export class IdleActors {
    /** Seconds played. It never goes back. */
    clock = 0;
    /** Whether a loop's wrapping is worth waking for. */
    wakesForLaps = false;
    /** @type {Map<string, Cell>} */
    cells = new Map();
    #cellSize = 0;
    /** @type {Map<number, Set<CrowdActor>>} */
    #alarms = new Map();
    #awake;

    /** @param {Set<CrowdActor>} awake where an actor goes when it wakes */
    constructor(awake) {
        this.#awake = awake;
    }

    /** @param {CrowdActor} actor */
    add(actor) {
        this.#awake.delete(actor);
        const rest = (actor.rest = new Rest(actor, this));
        const { time, speed, loop, clip } = actor.playing;
        if (rest.isPlaying && (!loop || this.wakesForLaps)) {
            const due = this.clock + ((speed < 0 ? 0 : clip.duration) - time) / speed;
            const tick = Math.floor(due * ALARMS_A_SECOND - 0.001);
            rest.alarm = (this.#alarms.get(tick) ?? new Set()).add(actor);
            this.#alarms.set(tick, rest.alarm);
        }
        if (actor.visible) this.#enterCell(actor, rest);
    }

    /** @param {CrowdActor} actor */
    wake(actor) {
        if (!actor.rest) return;
        const { cell, alarm } = actor.rest;
        actor.rest.catchUp();
        actor.rest = undefined;
        alarm?.delete(actor);
        if (cell?.actors.delete(actor) && !cell.actors.size) this.cells.delete(cell.key);
        this.#awake.add(actor);
    }

    /**
     * Moves the clock on, once those with an event on the way are awake to play up to it.
     * @param {number} seconds
     */
    advance(seconds) {
        for (const [tick, actors] of this.#alarms) {
            if (tick > (this.clock + seconds) * ALARMS_A_SECOND) continue;
            for (const actor of actors) this.wake(actor);
            this.#alarms.delete(tick);
        }
        this.clock += seconds;
    }

    limitCells() {
        while (this.cells.size > MOST_CELLS && Number.isFinite(this.#cellSize)) {
            const actors = [...this.cells.values()].flatMap((cell) => [...cell.actors]);
            this.#cellSize = 2 * (this.#cellSize || 1);
            this.cells.clear();
            for (const actor of actors) this.#enterCell(actor, /** @type {Rest} */ (actor.rest));
        }
    }

    /**
     * @param {CrowdActor} actor
     * @param {Rest} rest
     */
    #enterCell(actor, rest) {
        const [{ matrix }, { bounds }] = [actor.values, actor.playing.clip];
        const scale = Math.hypot(matrix[0], matrix[1], matrix[2]);
        this.#cellSize ||= 2 * scale * Math.hypot(...bounds.max.map((high, axis) => high - bounds.min[axis]));
        const size = this.#cellSize || 1;
        const key = [actor.variantIndex, ...matrix.slice(12, 15).map((at) => Math.round(at / size))].join();
        const cell = (rest.cell = this.cells.get(key) ?? new Cell(key, actor.variantIndex));
        this.cells.set(key, cell);
        cell.actors.add(actor);
        cell.bounds.includeTransformed(bounds, matrix);
        cell.scale = Math.max(cell.scale, scale);
        cell.batch?.put(actor, cell.isSeen);
    }
}
