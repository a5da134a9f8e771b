// Starts the preview.

import { loadBake } from "./bake.js";
import { mirrorOutfits } from "./controls.js";
import { messageOf } from "./dom.js";
import { listFacts, listNodes } from "./lists.js";
import { connectPanel } from "./panel.js";
import { readPayload } from "./payload.js";
import { Player } from "./player.js";
import { connectStage, say } from "./stage.js";
import { offerAllFrames } from "./thinned.js";

async function start() {
    say("Loading…");
    const payload = readPayload();
    const player = new Player(/** @type {HTMLCanvasElement} */ (document.getElementById("stage")));
    connectStage(player);
    connectPanel(player);
    mirrorOutfits(player, (bake) => listFacts(payload, bake.outfits[player.settings.outfit]));
    listNodes(payload.contents.nodes);
    player.show(await loadBake(payload));
    if (payload.thinned) offerAllFrames(player, payload);
    if (!player.isLost) say("");
}

start().then(
    () => (document.body.dataset.state = "ready"),
    (error) => {
        document.body.dataset.state = "failed";
        say(`The bake cannot be shown: ${messageOf(error)}`);
    },
);
