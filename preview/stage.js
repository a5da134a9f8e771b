// What the controls of stage.html do: the views, the time bar and the notes on the picture.

import { inputsIn, linkControls, mirror, mirrorOutfits } from "./controls.js";
import { byId, countText, element, lengthText, onInput } from "./dom.js";
import { showGallery } from "./gallery.js";
import { connectKeys } from "./keys.js";

/** @typedef {import("./player.js").Player} Player */

const CONTEXT_LOST =
    "The browser has taken the graphics away from this page, perhaps for lack of memory.\n" +
    "If the picture does not come back, reload the page.";

/**
 * Writes over the stage. An empty text takes the message away.
 * @param {string} text
 */
export function say(text) {
    Object.assign(byId("message"), { textContent: text, hidden: !text });
}

/** @param {Player} player */
function showFrame({ playing, cast, drawn }) {
    byId("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    byId("fading").hidden = !cast?.lead.fade;
    if (!cast) {
        byId("clock").value = byId("drawn").value = "";
        return;
    }
    const { fade, fading, playing: playhead } = cast.lead;
    const { time, a, blend, clip } = playhead;
    byId("scrub").value = String(clip.duration ? time / clip.duration : 0);
    byId("clock").value = `${time.toFixed(2)} s · frame ${(a + blend).toFixed(1)} / ${clip.frame_count - 1}`;
    const leaving = `${Math.ceil(100 * fade)}% ${fading.clip.name}`;
    byId("fading").value = `Cross-fade${playing ? "" : " paused"}: ${leaving}`;
    const everyone = cast.actors.length;
    const inView = everyone > 1 ? `${countText(drawn.actors)} of ${countText(everyone)} in view · ` : "";
    byId("drawn").value = `${inView}${countText(drawn.triangles)} triangles`;
}

/** @param {Player} player */
function connectViews(player) {
    let isGalleryStale = true;
    mirrorOutfits(player, ({ payload }) => {
        for (const radio of inputsIn("views")) {
            radio.disabled = radio.value === "error" && !payload.slotErrors?.length;
        }
        byId("legend-top").textContent = lengthText(payload.contents.largest_error);
        isGalleryStale = true;
    });
    mirror(player, ({ view }) => {
        byId("legend").hidden = view !== "error" || !player.bake;
        byId("textures").hidden = view !== "textures" || !player.bake;
        if (view !== "textures" || !player.bake || !isGalleryStale) return;
        showGallery(player.bake, player.outfits);
        isGalleryStale = false;
    });
}

/**
 * @param {Player} player of the canvas "stage"
 * @param {string[]} [captions] for the bakes, whenever it shows this many
 */
export function connectStage(player, captions = []) {
    byId("captions").append(...captions.map((caption) => element("span", {}, caption)));
    player.addEventListener("frame", () => {
        byId("captions").hidden = player.bakes.length !== captions.length;
        byId("captions").classList.toggle("stacked", player.isStacked);
        showFrame(player);
    });
    linkControls(player, { views: "view", speed: "speed", repeat: "repeats" });
    connectViews(player);
    connectKeys(player);
    byId("play").onclick = () => player.toggle();
    byId("previous").onclick = () => player.step(-1);
    byId("next").onclick = () => player.step(1);
    byId("stage").ondblclick = () => player.reframe();
    onInput("scrub", (input) => player.seek(input.valueAsNumber));
    player.addEventListener("lost", () => say(CONTEXT_LOST));
    player.addEventListener("restored", () => say(""));
}
