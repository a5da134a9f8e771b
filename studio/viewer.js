// The preview's stage and panel, showing what the program writes.

import { readManifest } from "../engines/web/manifest.js";
import { loadBake } from "../preview/bake.js";
import { messageOf } from "../preview/dom.js";
import { connectPanel } from "../preview/panel.js";
import { payloadOf, payloadOfPage, withAllFrames } from "../preview/payload.js";
import { Player } from "../preview/player.js";
import { connectStage, say } from "../preview/stage.js";
import { view } from "./program.js";

/** @import { Baked } from "./types.js" */
/** @typedef {import("../preview/bake.js").Bake} Loaded */

/** @param {Baked} baked */
function readerOf({ files }) {
    return async (/** @type {string} */ name) => files[name];
}

/**
 * Every frame of a bake, with the errors of its vertices. Its page has meshes that play here whatever the engine.
 * @type {(baked: Baked, control: import("../npm/index.js").Control) => Promise<Loaded>}
 */
export async function loadBaked(baked, control) {
    const { preview } = baked.report;
    if (typeof preview !== "string") return loadBake(payloadOfPage(await view(baked.work, control)));
    return loadBake(withAllFrames(payloadOfPage(baked.files[preview]), readerOf(baked)));
}

/** @type {(source: Baked) => Promise<Loaded>} */
export function loadSource(source) {
    return loadBake(
        payloadOf(source.name, readManifest(source.files[source.report.manifest]), readerOf(source)),
    );
}

/** A browser that cannot draw a bake can still make it, so no failure here goes further than the stage. */
export class Viewer {
    /** @type {Player | undefined} */
    player;

    /**
     * @param {Loaded[]} bakes none, the bake, or the source and then the bake
     * @param {boolean} reframes
     */
    show(bakes, reframes) {
        try {
            this.player ??= Viewer.#connect();
            this.player.show(...bakes);
            if (reframes) this.player.reframe();
            if (!this.player.isLost) say("");
        } catch (error) {
            say(`The bake cannot be shown here: ${messageOf(error)}`);
        }
    }

    static #connect() {
        const player = new Player(/** @type {HTMLCanvasElement} */ (document.querySelector("canvas#stage")));
        connectStage(player, ["Source", "Bake"]);
        connectPanel(player);
        return player;
    }
}
