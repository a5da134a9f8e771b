// What each control of the page does.

import { variantsOf } from "../engines/web/manifest.js";
import { byId, countText } from "./dom.js";
import { showGallery } from "./gallery.js";
import { listChoices, listClips, listParts, offer } from "./lists.js";

/**
 * @typedef {import("./player.js").Player} Player
 * @typedef {import("./payload.js").Payload} Payload
 */

const CROWD_SIZES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000];

/**
 * @param {string} id of an input, or of an element around several
 * @param {(input: HTMLInputElement) => void} act
 */
function onInput(id, act) {
    byId(id).addEventListener("input", (event) => act(/** @type {HTMLInputElement} */ (event.target)));
}

/** @param {Player} player */
function connectTime(player) {
    const { cast } = player;
    const toggle = () => {
        if (cast.lead.finished) cast.seek(cast.lead.speed < 0 ? cast.clip.duration : 0);
        player.playing = !player.playing;
        player.redraw();
    };
    const holdAt = (/** @type {number} */ share) => {
        player.playing = false;
        cast.seek(Math.min(Math.max(share, 0), 1) * cast.clip.duration);
        player.redraw();
    };
    const stepFrames = (/** @type {number} */ step) => {
        const { a, blend } = cast.lead.playing;
        holdAt((Math.round(a + blend) + step) / Math.max(cast.clip.frame_count - 1, 1));
    };
    byId("play").onclick = toggle;
    onInput("scrub", (input) => holdAt(input.valueAsNumber));

    /** @type {Record<string, () => void>} */
    const keys = {
        " ": toggle,
        ArrowLeft: () => stepFrames(-1),
        ArrowRight: () => stepFrames(1),
        f: () => player.reframe(),
    };
    document.onkeydown = (event) => {
        const isFree = event.target === document.body || event.target === byId("scrub");
        if (!isFree || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
        event.preventDefault();
        keys[event.key]();
    };
    byId("stage").ondblclick = () => player.reframe();
}

/** @param {Player} player */
function connectClips(player) {
    const { cast } = player;
    const showFade = () => (byId("fade-text").value = `${byId("fade").valueAsNumber.toFixed(2)} s`);
    listClips(cast.crowd.clips);
    showFade();
    onInput("fade", showFade);
    onInput("clips", (input) => {
        const before = cast.sphere;
        player.playing ||= cast.lead.finished;
        cast.clipIndex = Number(input.value);
        cast.restart(player.playing ? byId("fade").valueAsNumber : 0);
        const { centre, radius } = cast.sphere;
        const shift = Math.hypot(...centre.map((value, i) => value - before.centre[i]));
        if (shift + Math.abs(radius - before.radius) > 0.6 * Math.min(radius, before.radius)) {
            player.reframe();
        }
    });
}

/**
 * @param {Player} player
 * @param {Payload} payload
 */
function connectCrowd(player, { manifest }) {
    const { cast } = player;
    const levels = Math.max(...variantsOf(manifest).map((variant) => variant.levels.length));
    listChoices("variant", cast.crowd.variants);
    listChoices(
        "level",
        levels > 1 ? ["By distance", ...Array.from({ length: levels }, (_, i) => `Level ${i}`)] : [],
    );
    offer("sockets", cast.crowd.sockets.length > 0);
    offer("travel", Boolean(cast.clip.root_motion));
    byId("crowd-text").value = "1";
    onInput("crowd", (input) => {
        cast.resize(CROWD_SIZES[input.valueAsNumber]);
        byId("crowd-text").value = countText(cast.actors.length);
        player.reframe();
    });
    onInput("mixed", (input) => Object.assign(cast, { mixed: input.checked }).recast());
    onInput("variant", (input) => Object.assign(cast, { variant: Number(input.value) }).recast());
    onInput("travel", (input) => {
        cast.travels = input.checked;
        player.reframe();
    });
}

/**
 * @param {Player} player
 * @param {Payload} payload
 */
function connectParts(player, { manifest: { parts: ordinary = [], slots, effects } }) {
    const [corners, particles] = [effects?.remesh?.slots ?? 0, effects?.sprite?.slots ?? 0];
    const parts = [
        ...ordinary,
        ...(corners ? [{ name: "Changing topology", slots: [[slots, corners]] }] : []),
        ...(particles ? [{ name: "Particles", slots: [[slots + corners, particles]] }] : []),
    ];
    const hidden = new Uint8Array(slots + corners + particles);
    listParts(parts);
    onInput("parts", (input) => {
        for (const [first, count] of parts[Number(input.value)].slots) {
            hidden.fill(Number(!input.checked), first, first + count);
        }
        for (const model of player.models) model.showSlots((slot) => !hidden[slot]);
    });
}

/**
 * @param {Player} player
 * @param {Payload} payload
 */
function connectViews(player, payload) {
    const errorView = /** @type {HTMLInputElement} */ (document.querySelector("#views [value='error']"));
    errorView.disabled = !payload.slotErrors?.length;
    onInput("views", ({ value }) => {
        player.view = value;
        byId("legend").hidden = value !== "error";
        byId("textures").hidden = value !== "textures";
        if (value === "textures") showGallery(payload, player.decoder.textures, player.models[0].images);
    });
}

/**
 * @param {Player} player
 * @param {Payload} payload
 */
export function connectControls(player, payload) {
    connectTime(player);
    connectClips(player);
    connectCrowd(player, payload);
    connectParts(player, payload);
    connectViews(player, payload);
    document.addEventListener("input", () => player.redraw());
}
