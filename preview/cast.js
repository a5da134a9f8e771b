// Who stands on the stage: a lead actor, whom the time controls show, and a crowd that follows out of step.

import { BatchedCrowd } from "../engines/web/crowd.js";
import { Extent } from "../engines/web/extent.js";
import { convertClips, matrixOf, multiply } from "../engines/web/transform.js";
import { DEFAULT_SETTINGS } from "./settings.js";

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
const BOUNDS_COLOUR = [1, 0.57, 0.28];
const AXIS_COLOURS = [
    [1, 0.3, 0.3],
    [0.4, 1, 0.4],
    [0.4, 0.6, 1],
];

/** @param {{min: number[], max: number[]}} box */
function sphereAround({ min, max }) {
    const radius = Math.hypot(...max.map((high, i) => high - min[i])) / 2;
    return { centre: max.map((high, i) => (high + min[i]) / 2), radius: radius || 1 };
}

/**
 * How high the ground is, and how far apart actors stand on it.
 * @param {import("./payload.js").Payload} payload
 */
export function groundOf({ manifest, fromBake }) {
    const { min, max } = convertClips(manifest.clips.slice(0, 1), fromBake)[0].bounds;
    return {
        // Most models stand on zero, even if a weapon swings below it.
        floor: Math.abs(min[1]) < 0.2 * (max[1] - min[1]) ? 0 : min[1],
        spacing: Math.max(max[0] - min[0], max[2] - min[2], (max[1] - min[1]) / 2) || 1,
    };
}

export class Cast {
    #settings = DEFAULT_SETTINGS;
    /** @type {import("../engines/web/actor.js").CrowdActor[]} */
    actors = [];

    /**
     * @param {import("./payload.js").Payload} payload
     * @param {ReturnType<typeof groundOf>} [ground] of another bake, to be compared with it
     */
    constructor(payload, ground = groundOf(payload)) {
        const { manifest, fromBake } = payload;
        this.crowd = new BatchedCrowd({ ...manifest, clips: convertClips(manifest.clips, fromBake) });
        this.floor = ground.floor;
        this.spacing = ground.spacing;
        this.#resize(1);
    }

    get lead() {
        return this.actors[0];
    }

    get clip() {
        return this.crowd.clips[this.#settings.clip];
    }

    /** The lead has nowhere to go, the way that it is playing. */
    get finished() {
        const { repeats, speed } = this.#settings;
        const { time, fade } = this.lead;
        return !repeats && fade === 0 && time === (speed < 0 ? 0 : this.clip.duration);
    }

    /** The lead's whole clip, with the crowd around it. */
    get sphere() {
        const bounds = new Extent();
        const { root_motion: track, frame_count: frames } = this.clip;
        bounds.include(this.clip.bounds);
        if (this.#settings.travels && track) {
            const end = matrixOf({
                translation: track.translation.slice(3 * frames - 3),
                rotation: [0, 0, 0, 1],
                scale: [1, 1, 1],
            });
            bounds.includeTransformed(this.clip.bounds, end);
        }
        const { centre, radius } = sphereAround(bounds);
        return { centre, radius, crowdRadius: radius + this.#ringOf(this.actors.length - 1) };
    }

    /** @param {number} index */
    #ringOf(index) {
        return index && 0.62 * this.spacing * Math.sqrt(index + 1.5);
    }

    /**
     * On a sunflower's spiral, everyone keeps their place as the crowd grows.
     * @param {number} index
     */
    #sendHome(index) {
        const [angle, ring] = [2 * Math.PI * GOLDEN_RATIO * index, this.#ringOf(index)];
        this.actors[index].place({ position: [ring * Math.cos(angle), 0, ring * Math.sin(angle)] });
    }

    /**
     * @param {number} index
     * @param {number} fade seconds
     */
    #cue(index, fade) {
        const { clips, variants } = this.crowd;
        const { clip: leadClip, outfit, mixed, speed } = this.#settings;
        const shift = mixed ? index : 0;
        const clip = (leadClip + shift) % clips.length;
        const share = (index * Math.SQRT2) % 1;
        const time = (speed < 0 ? 1 - share : share) * clips[clip].duration;
        this.actors[index].play(clip, { time, fade, loop: true });
        this.actors[index].wear((outfit + shift + Math.floor(shift / clips.length)) % variants.length);
    }

    /** @param {number} count */
    #resize(count) {
        for (const actor of this.actors.splice(count)) this.crowd.remove(actor);
        for (let index = this.actors.length; index < count; index++) {
            this.actors.push(Object.assign(this.crowd.add(), { rootMotion: false }));
            this.#cue(index, 0);
            this.#sendHome(index);
        }
    }

    /**
     * Another clip starts everyone afresh. Another outfit or mix leaves the lead's time alone.
     * @param {import("./settings.js").Settings} settings
     * @param {number} fade seconds
     */
    direct(settings, fade) {
        const [before, { time }] = [this.#settings, this.lead];
        this.#settings = settings;
        if (settings.clip !== before.clip) {
            this.actors.forEach((_, index) => this.#cue(index, fade));
        } else if (settings.outfit !== before.outfit || settings.mixed !== before.mixed) {
            this.actors.forEach((_, index) => this.#cue(index, 0));
            this.seek(time);
        }
        this.#resize(settings.crowdSize);
    }

    /** @param {number} time of the lead */
    seek(time) {
        const shift = time - this.lead.time;
        for (const actor of this.actors) {
            actor.time = actor === this.lead ? time : actor.time + shift;
            actor.fade = 0;
        }
    }

    /** @param {number} seconds */
    advance(seconds) {
        const { speed, repeats } = this.#settings;
        for (const actor of this.actors) {
            actor.speed = Math.sign(speed);
            actor.loop = repeats || actor !== this.lead;
        }
        this.crowd.advance(seconds * Math.abs(speed));
    }

    /**
     * Keeps to the clock of a cast of the same size, whose clips may be of other lengths.
     * @param {Cast} leader
     */
    follow(leader) {
        this.actors.forEach((actor, index) => (actor.time = leader.actors[index].time));
    }

    /** Root motion starts again with the clip, so that nobody walks off. */
    applyRootMotion() {
        if (!this.clip.root_motion) return;
        this.actors.forEach(({ matrix, playing }, index) => {
            this.#sendHome(index);
            const track = playing.clip.root_motion;
            if (this.#settings.travels && track) {
                Object.assign(matrix, multiply(matrix, matrixOf(playing.sample(track))));
            }
        });
    }

    /** The edges of the lead's bounds, as lines for the renderer. */
    boundsLines() {
        const box = new Extent();
        box.includeTransformed(this.clip.bounds, this.lead.matrix);
        const end = (/** @type {number} */ corner) => [
            ...box.min.map((low, i) => (corner & (1 << i) ? box.max[i] : low)),
            ...BOUNDS_COLOUR,
        ];
        const corners = [0, 1, 2, 3, 4, 5, 6, 7];
        return corners.flatMap((corner) =>
            [1, 2, 4].flatMap((bit) => (corner & bit ? [] : [...end(corner), ...end(corner | bit)])),
        );
    }

    /** The axes of the lead's sockets. */
    socketLines() {
        const length = 0.15 * sphereAround(this.clip.bounds).radius;
        return this.crowd.sockets.flatMap((_, socket) => {
            const matrix = this.lead.socket(socket);
            const origin = matrix.slice(12, 15);
            return AXIS_COLOURS.flatMap((colour, i) => {
                const axis = matrix.slice(4 * i, 4 * i + 3);
                const stretch = length / (Math.hypot(...axis) || 1);
                return [
                    ...origin,
                    ...colour,
                    ...origin.map((value, j) => value + stretch * axis[j]),
                    ...colour,
                ];
            });
        });
    }
}
