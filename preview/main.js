// Starts the preview.

import { meshReader } from "../engines/web/glb.js";
import { variantsOf } from "../engines/web/manifest.js";
import { loadTextures } from "../engines/web/textures.js";
import { connectControls } from "./controls.js";
import { byId } from "./dom.js";
import { Glb } from "./glb.js";
import { listFacts, listNodes } from "./lists.js";
import { decodeImages } from "./material.js";
import { Model } from "./model.js";
import { readPayload } from "./payload.js";
import { Player } from "./player.js";
import { Decoder, Renderer } from "./renderer.js";

/**
 * Does some loading, and says so on the page, or says why it failed.
 * @param {() => Promise<void>} load
 */
async function whileLoading(load) {
    const report = (/** @type {string} */ state, /** @type {string} */ message) => {
        document.body.dataset.state = state;
        Object.assign(byId("message"), { textContent: message, hidden: !message });
    };
    report("loading", "Loading…");
    try {
        await load();
        report("ready", "");
    } catch (error) {
        report("failed", `The bake cannot be shown: ${error instanceof Error ? error.message : error}`);
    }
}

/**
 * A page on disk may not read the files beside it, but it may read those that the user picks.
 * @param {Player} player
 * @param {import("./payload.js").Payload} payload
 * @param {WebGL2RenderingContext} gl
 */
function offerAllFrames(player, payload, gl) {
    const readChosen = async (/** @type {string} */ name) => {
        const file = [...(byId("full-files").files ?? [])].find(
            (each) => each.name.normalize() === name.normalize(),
        );
        if (!file) throw new Error(`${name} is not among the chosen files`);
        return new Uint8Array(await file.arrayBuffer());
    };
    const load = async () => {
        player.decoder = new Decoder(gl, payload, await loadTextures(payload.manifest, readChosen));
        player.thinCursors = undefined;
        player.redraw();
        byId("thinned").hidden = true;
    };
    byId("thinned").hidden = false;
    byId("thinned-note").textContent =
        `To open quickly, this page holds one in ${payload.contents.stride} of this large bake's frames.`;
    byId("full-files").onchange = () => whileLoading(load);
}

async function start() {
    const payload = readPayload();
    const { manifest, thinned, readFile } = payload;
    const renderer = new Renderer(/** @type {HTMLCanvasElement} */ (document.getElementById("stage")));
    const readMesh = meshReader(readFile);
    const loadModel = async (/** @type {{mesh: string}} */ { mesh }) => {
        const glb = new Glb(await readMesh(mesh));
        return new Model(renderer.gl, glb, await decodeImages(glb), payload);
    };
    const levels = variantsOf(manifest).flatMap((variant) => variant.levels);
    const [textures, ...models] = await Promise.all([
        loadTextures(thinned ?? manifest, readFile),
        ...levels.map(loadModel),
    ]);

    const player = new Player(payload, renderer, new Decoder(renderer.gl, payload, textures), models);
    listFacts(payload, models[0].triangles);
    listNodes(payload.contents.nodes);
    connectControls(player, payload);
    if (thinned) offerAllFrames(player, payload, renderer.gl);
}

whileLoading(start);
