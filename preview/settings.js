// All that a player can be told about what to show. Controls only mirror this.

import { namesake } from "./bake.js";

export const DEFAULT_SETTINGS = {
    /** One of the shadings, or "textures", in which nothing plays. */
    view: "shaded",
    speed: 1,
    repeats: true,
    fadeSeconds: 0.25,
    /** This and the next two are indices into a bake's lists. */
    clip: 0,
    outfit: 0,
    /** @type {number[]} */
    hiddenParts: [],
    /** Of detail; -1 is by distance. */
    level: -1,
    crowdSize: 1,
    /** The crowd plays other clips than its lead, in other outfits. */
    mixed: false,
    /** Root motion moves the actors. */
    travels: false,
    ground: true,
    bounds: false,
    backFaces: true,
    sockets: true,
};

/** @typedef {typeof DEFAULT_SETTINGS} Settings */

/**
 * The same settings for another bake, as far as it has clips, outfits and parts of the same names.
 * @param {Settings} settings
 * @param {import("./bake.js").Bake} from
 * @param {import("./bake.js").Bake} to
 * @returns {Settings}
 */
export function carrySettings(settings, from, to) {
    return {
        ...settings,
        clip: Math.max(namesake(from.clips, settings.clip, to.clips), 0),
        outfit: Math.max(namesake(from.outfits, settings.outfit, to.outfits), 0),
        hiddenParts: settings.hiddenParts
            .map((part) => namesake(from.parts, part, to.parts))
            .filter((part) => part >= 0),
    };
}

/**
 * The same settings, less a view or level that the bake does not have.
 * @param {Settings} settings
 * @param {import("./bake.js").Bake} bake
 * @returns {Settings}
 */
export function fitSettings(settings, { payload, outfits }) {
    const { view, level } = settings;
    return {
        ...settings,
        view: view === "error" && !payload.slotErrors?.length ? "shaded" : view,
        level: outfits.some(({ meshes }) => meshes.length > Math.max(level, 1)) ? level : -1,
    };
}
