// All that one bake has on the GPU, and how a cast of it is drawn.

import { frustumTest } from "../engines/web/extent.js";
import { Materials } from "./material.js";
import { Model } from "./model.js";
import { thinnedCursors } from "./payload.js";
import { Decoder } from "./renderer.js";

/** Shadows and back faces each draw everything again, so a crowd with more triangles than this goes without. */
const LIGHT_CROWD_TRIANGLES = 4e6;

/**
 * @typedef {import("./cast.js").Cast} Cast
 *
 * @typedef {object} Framing
 * @property {import("./camera.js").OrbitCamera} camera
 * @property {number[]} viewProjection
 * @property {[number, number, number, number]} viewport
 * @property {Cast["sphere"]} sphere
 * @property {number} largestError the top of the legend
 */

export class Exhibit {
    #bake;
    #renderer;
    #decoder;
    #materials;
    /** One for each of a crowd's batches. */
    #models;
    #thinCursors;
    #hiddenParts = "";

    /**
     * @param {import("./renderer.js").Renderer} renderer
     * @param {import("./bake.js").Bake} bake
     */
    constructor(renderer, bake) {
        const { gl } = renderer;
        const { payload, textures, outfits } = bake;
        const { manifest, thinned, contents } = payload;
        this.#bake = bake;
        this.#renderer = renderer;
        this.#decoder = new Decoder(gl, payload, textures);
        this.#materials = new Materials(gl);
        this.#models = outfits
            .flatMap((outfit) => outfit.meshes)
            .map((mesh) => new Model(gl, mesh, this.#materials, payload));
        this.#thinCursors = thinned && thinnedCursors(manifest, thinned, contents.stride);
    }

    dispose() {
        for (const owner of [this.#decoder, this.#materials, ...this.#models]) owner.dispose();
    }

    /** @param {number[]} parts */
    #hide(parts) {
        if (parts.join() === this.#hiddenParts) return;
        this.#hiddenParts = parts.join();
        const runs = parts.flatMap((part) => this.#bake.parts[part].slots);
        const hidden = new Uint8Array(runs.reduce((end, [first, count]) => Math.max(end, first + count), 0));
        for (const [first, count] of runs) hidden.fill(1, first, first + count);
        for (const model of this.#models) model.showSlots((slot) => !hidden[slot]);
    }

    /**
     * @param {Cast} cast
     * @param {number} level
     * @param {Framing} framing
     */
    #gather(cast, level, { camera, viewProjection }) {
        cast.applyRootMotion();
        cast.crowd.gather({
            isSeen: frustumTest(viewProjection),
            ...(level < 0 ? { eye: camera.eye } : { fixedLevel: level }),
        });
        return cast.crowd.batches.flatMap((batch, index) => {
            if (!batch.seen) return [];
            for (const cursors of [batch.playing, batch.fading]) this.#thinCursors?.(cursors, batch.seen);
            this.#models[index].upload(batch);
            return [{ model: this.#models[index], count: batch.seen }];
        });
    }

    /**
     * Returns how much was in view.
     * @param {Cast} cast
     * @param {import("./settings.js").Settings} settings
     * @param {Framing} framing
     */
    draw(cast, settings, framing) {
        this.#hide(settings.hiddenParts);
        const groups = this.#gather(cast, settings.level, framing);
        const actors = groups.reduce((sum, { count }) => sum + count, 0);
        const triangles = groups.reduce((sum, { model, count }) => sum + model.triangles * count, 0);
        const isLight = triangles <= LIGHT_CROWD_TRIANGLES;

        const { camera, viewProjection, viewport, largestError } = framing;
        const { centre, radius, crowdRadius } = framing.sphere;
        const near = Math.max(camera.distance, radius);
        const shadowed =
            crowdRadius <= near
                ? { centre, radius: 1.05 * crowdRadius }
                : { centre: camera.target, radius: near };
        const ground = {
            disc: [centre[0], cast.floor, centre[2], 2.6 * crowdRadius],
            cell: 10 ** Math.round(Math.log10(cast.spacing / 4)),
        };
        this.#renderer.draw(this.#decoder, {
            viewport,
            eye: camera.eye,
            viewProjection,
            shading: settings.view,
            heatScale: largestError && this.#bake.payload.contents.largest_error / largestError,
            backFaces: settings.backFaces && isLight,
            groups,
            shadowed: isLight ? shadowed : undefined,
            ground: settings.ground ? ground : undefined,
            lines: [
                ...(settings.bounds ? cast.boundsLines() : []),
                ...(settings.sockets ? cast.socketLines() : []),
            ],
        });
        return { actors, triangles };
    }
}
