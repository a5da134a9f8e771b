// The instances of one mesh, as arrays for the GPU. Those in view come first, so the camera draws `seen` instances
// and a shadow map draws all `count`, from the same buffers. An actor keeps its place for as long as it can, so
// that only what changed is uploaded.

import { writeClockedCursor } from "./clock.js";
import { Extent } from "./extent.js";

/** @import { CrowdActor } from "./actor.js" */

/** The arrays that hold four numbers an instance. The shader has each as `meshkiln_NAME`. */
export const INSTANCE_VECTORS = /** @type {const} */ (["playing", "fading", "tint", "custom"]);

/** Changes are tracked in blocks of this many instances. */
const BLOCK = 256;
/** The elements of a matrix that change sign when both of its spaces mirror X. */
const MIRRORED_ELEMENTS = [1, 2, 4, 8, 12];

/** @param {Float32Array} array */
function doubled(array) {
    const larger = new Float32Array(2 * array.length);
    larger.set(array);
    return larger;
}

/** Its arrays are replaced when they have to grow. */
export class Batch {
    seen = 0;
    bounds = new Extent();
    /** Its matrices are for a mesh under a node that mirrors X. */
    mirrored = false;
    matrices = new Float32Array(16 * 16);
    /** A cursor, and the share of the one in `fading`; or what clock.js writes. */
    playing = new Float32Array(16 * 4);
    fading = new Float32Array(16 * 4);
    /** With the opacity. */
    tint = new Float32Array(16 * 4);
    custom = new Float32Array(16 * 4);
    /** @type {CrowdActor[]} */
    #actors = [];
    /** @type {boolean[]} */
    #changedBlocks = [];

    /** @param {{mesh: string, error: number}} level */
    constructor({ mesh, error }) {
        this.mesh = mesh;
        this.error = error;
    }

    get count() {
        return this.#actors.length;
    }

    /**
     * Takes an actor in, from any batch or none, and writes its instance.
     * @param {CrowdActor} actor
     * @param {boolean} isSeen
     */
    put(actor, isSeen) {
        if (actor.batch !== this || actor.instance < this.seen !== isSeen) {
            actor.batch?.remove(actor);
            this.#insert(actor, isSeen);
        }
        this.#write(actor);
    }

    /** @param {CrowdActor} actor */
    remove(actor) {
        let gap = actor.instance;
        if (gap < this.seen) {
            this.#move(--this.seen, gap);
            gap = this.seen;
        }
        this.#move(this.count - 1, gap);
        this.#actors.pop();
        actor.batch = undefined;
    }

    /** The runs of instances that changed since the last call, each as its first and its length. */
    takeChanges() {
        /** @type {[number, number][]} */
        const runs = [];
        for (let first = 0; first < this.count; first += BLOCK) {
            if (!this.#changedBlocks[first / BLOCK]) continue;
            const [length, last] = [Math.min(BLOCK, this.count - first), runs.at(-1)];
            if (last && last[0] + last[1] === first) last[1] += length;
            else runs.push([first, length]);
        }
        this.#changedBlocks.fill(false);
        return runs;
    }

    /**
     * @param {CrowdActor} actor
     * @param {boolean} isSeen
     */
    #insert(actor, isSeen) {
        if (16 * this.count === this.matrices.length) {
            this.matrices = doubled(this.matrices);
            for (const name of INSTANCE_VECTORS) this[name] = doubled(this[name]);
        }
        actor.batch = this;
        actor.instance = this.#actors.push(actor) - 1;
        if (!isSeen) return;
        this.#move(this.seen, actor.instance);
        actor.instance = this.seen++;
        this.#actors[actor.instance] = actor;
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    #move(from, to) {
        if (from === to) return;
        this.matrices.copyWithin(16 * to, 16 * from, 16 * from + 16);
        for (const name of INSTANCE_VECTORS) this[name].copyWithin(4 * to, 4 * from, 4 * from + 4);
        this.#actors[to] = this.#actors[from];
        this.#actors[to].instance = to;
        this.#changedBlocks[Math.floor(to / BLOCK)] = true;
    }

    /** @param {CrowdActor} actor */
    #write({ instance, values, playing, fading, fade, rest }) {
        const at = 4 * instance;
        for (let i = 0; i < 16; i++) this.matrices[4 * at + i] = values.matrix[i];
        if (this.mirrored) for (const element of MIRRORED_ELEMENTS) this.matrices[4 * at + element] *= -1;
        for (let i = 0; i < 4; i++) {
            this.tint[at + i] = i < 3 ? values.tint[i] : values.opacity;
            this.custom[at + i] = values.custom[i];
        }
        if (rest?.isPlaying) {
            writeClockedCursor(playing, rest.since, this, at);
        } else {
            playing.write(this.playing, at);
            fading.write(this.fading, at);
            this.playing[at + 3] = fade;
        }
        this.#changedBlocks[Math.floor(instance / BLOCK)] = true;
    }
}
