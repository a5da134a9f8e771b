// Runs in the browser: what the three.js and Babylon.js stages share.

export const STAGE_SIZE = 160;
/** In glTF's axes. */
export const EYE = [2.2, 3, 4.6];
export const TARGET = [0, 0.6, 0];
export const SUN = [-3, 5, 1.5];

export function createCanvas() {
    return Object.assign(document.createElement("canvas"), { width: STAGE_SIZE, height: STAGE_SIZE });
}

/** Call it straight after a render. */
export function snapshot(canvas) {
    return canvas.toDataURL().split(",")[1];
}

/** Adds the actors, with any cross-fade frozen at its given share, and returns them. */
export function castActors(crowd, actors, update) {
    for (const actor of [...crowd.actors]) crowd.remove(actor);
    return actors.map(({ then, ...options }) => {
        const actor = crowd.add({ ...options, speed: 0 });
        if (then) {
            actor.play(then.clip, { time: then.time, fade: 1 });
            update(then.share);
        }
        return actor;
    });
}

/** Plays on. Two updates with no touch come first, after which a crowd with `shaderTime` is idle. */
export function playOn(update, seconds) {
    for (const step of [0, 0, seconds]) update(step);
}
