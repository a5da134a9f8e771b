// Plays the cast and draws it as the page's controls say. It draws only while something changes.

import { frustumTest } from "../engines/web/extent.js";
import { OrbitCamera } from "./camera.js";
import { Cast } from "./cast.js";
import { byId, countText } from "./dom.js";
import { thinnedCursors } from "./payload.js";

/** Shadows draw everything twice, so a crowd with more triangles than this goes without. */
const SHADOWED_TRIANGLES = 4e6;

export class Player {
    playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    view = "shaded";
    #renderer;
    #canvas;
    #requested = false;
    /** @type {number | undefined} */
    #lastTime;

    /**
     * @param {import("./payload.js").Payload} payload
     * @param {import("./renderer.js").Renderer} renderer
     * @param {import("./renderer.js").Decoder} decoder
     * @param {import("./model.js").Model[]} models one for each of the crowd's batches
     */
    constructor(payload, renderer, decoder, models) {
        const { manifest, thinned, contents } = payload;
        this.#renderer = renderer;
        this.#canvas = /** @type {HTMLCanvasElement} */ (renderer.gl.canvas);
        this.decoder = decoder;
        this.thinCursors = thinned && thinnedCursors(manifest, thinned, contents.stride);
        this.models = models;
        this.cast = new Cast(payload);
        this.playing &&= manifest.clips.some((clip) => clip.duration > 0);
        this.camera = new OrbitCamera(this.#canvas, () => this.redraw());
        this.reframe();
        new ResizeObserver(() => this.redraw()).observe(this.#canvas);
    }

    /** A large crowd is looked into, not at: from far enough to see it all, it would be specks. */
    reframe() {
        const { centre, radius, crowdRadius } = this.cast.sphere;
        this.camera.frame(centre, Math.min(radius + 0.7 * (crowdRadius - radius), 14 * radius));
        this.redraw();
    }

    redraw() {
        if (!this.#requested) requestAnimationFrame((time) => this.#tick(time));
        this.#requested = true;
    }

    /** @param {number} time milliseconds */
    #tick(time) {
        this.#requested = false;
        const runs = this.playing && this.view !== "textures";
        if (runs) {
            const seconds = Math.min((time - (this.#lastTime ?? time)) / 1000, 0.25);
            this.cast.advance(seconds, Number(byId("speed").value), byId("repeat").checked);
            this.playing = !this.cast.lead.finished || this.cast.lead.fade > 0;
            this.redraw();
        }
        this.#lastTime = runs ? time : undefined;
        this.#showTime();
        if (this.view !== "textures") this.#draw();
    }

    #showTime() {
        const { time, a, blend, clip } = this.cast.lead.playing;
        byId("play").ariaLabel = this.playing ? "Pause" : "Play";
        byId("scrub").value = String(clip.duration ? time / clip.duration : 0);
        byId("clock").value =
            `${time.toFixed(2)} s · frame ${(a + blend).toFixed(1)} / ${clip.frame_count - 1}`;
    }

    /** @param {number[]} viewProjection */
    #gather(viewProjection) {
        const level = Number(byId("level").value) - 1;
        const { crowd } = this.cast;
        this.cast.applyRootMotion();
        crowd.gather({
            isSeen: frustumTest(viewProjection),
            ...(level < 0 ? { eye: this.camera.eye } : { fixedLevel: level }),
        });
        return crowd.batches.flatMap((batch, index) => {
            if (!batch.seen) return [];
            for (const cursors of [batch.playing, batch.fading]) this.thinCursors?.(cursors, batch.seen);
            this.models[index].upload(batch);
            return [{ model: this.models[index], count: batch.seen }];
        });
    }

    #draw() {
        const { cast, camera } = this;
        const canvas = this.#canvas;
        const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
            Math.max(Math.round(side * devicePixelRatio), 1),
        );
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

        const viewProjection = camera.matrix(width / height);
        const groups = this.#gather(viewProjection);
        const drawn = groups.reduce((sum, { count }) => sum + count, 0);
        const triangles = groups.reduce((sum, { model, count }) => sum + model.triangles * count, 0);
        const inView =
            cast.actors.length > 1
                ? `${countText(drawn)} of ${countText(cast.actors.length)} in view · `
                : "";
        byId("drawn").value = `${inView}${countText(triangles)} triangles`;

        const { centre, radius, crowdRadius } = cast.sphere;
        const near = Math.max(camera.distance, radius);
        const shadowed =
            crowdRadius <= near
                ? { centre, radius: 1.05 * crowdRadius }
                : { centre: camera.target, radius: near };
        const ground = {
            disc: [centre[0], cast.floor, centre[2], 2.6 * crowdRadius],
            cell: 10 ** Math.round(Math.log10(cast.spacing / 4)),
        };
        this.#renderer.draw(this.decoder, {
            eye: camera.eye,
            viewProjection,
            shading: this.view,
            groups,
            shadowed: triangles <= SHADOWED_TRIANGLES ? shadowed : undefined,
            ground: byId("ground").checked ? ground : undefined,
            lines: [
                ...(byId("bounds").checked ? cast.boundsLines() : []),
                ...(byId("sockets").checked ? cast.socketLines() : []),
            ],
        });
    }
}
