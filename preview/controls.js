// Controls that mirror a player's settings. Their markup says autocomplete="off", or after Back a browser would
// fill in their old values and tell nobody.

import { byId, onInput } from "./dom.js";

/**
 * @typedef {import("./player.js").Player} Player
 * @typedef {import("./settings.js").Settings} Settings
 */

/** @param {string} id */
export function inputsIn(id) {
    return [...byId(id).querySelectorAll("input")];
}

/**
 * Calls `show` now, and whenever the settings or the bake change.
 * @param {Player} player
 * @param {(settings: Settings) => void} show
 */
export function mirror(player, show) {
    player.addEventListener("change", () => show(player.settings));
    show(player.settings);
}

/**
 * Calls `show` once there is a bake, and again when the bake or the outfits on the stage change.
 * @param {Player} player
 * @param {(bake: import("./bake.js").Bake) => void} show
 */
export function mirrorOutfits(player, show) {
    /** @type {unknown[]} */
    let shown = [];
    mirror(player, ({ outfit, mixed }) => {
        const now = [player.bake, outfit, mixed];
        if (player.bake && now.some((value, i) => value !== shown[i])) show(player.bake);
        shown = now;
    });
}

/**
 * @param {Player} player
 * @param {Record<string, keyof Settings>} controls by the id of an input, menu or group of radio buttons
 */
export function linkControls(player, controls) {
    for (const [id, name] of Object.entries(controls)) {
        const type = typeof player.settings[name];
        onInput(id, ({ checked, value }) =>
            player.set({ [name]: type === "boolean" ? checked : type === "number" ? Number(value) : value }),
        );
        mirror(player, ({ [name]: value }) => {
            for (const radio of inputsIn(id)) radio.checked = radio.value === String(value);
            if (byId(id).type) Object.assign(byId(id), { [type === "boolean" ? "checked" : "value"]: value });
        });
    }
}
