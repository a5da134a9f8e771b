// The parts of the side panel that describe the bake.

import { byId, bytesText, countText, element, fill, lengthText, nameTag } from "./dom.js";

/** Past this depth, and in trees larger than this, branches are built only when they are opened. */
const OPEN_DEPTH = 40;
const OPEN_NODES = 400;

/**
 * @param {import("./payload.js").Payload} payload
 * @param {import("./bake.js").Outfit} outfit
 */
export function listFacts({ contents, manifest }, outfit) {
    const triangles = outfit.meshes[0].primitives.reduce((sum, { indices }) => sum + indices.length / 3, 0);
    const { clips, textures, bones, effects } = manifest;
    const precision = (textures.bone ?? textures.position)?.precision;
    const worst = clips.reduce((error, clip) => Math.max(error, clip.max_error ?? NaN), 0);
    const facts = {
        Triangles: countText(triangles),
        ...(manifest.slots && { [bones ? "Bones" : "Slots"]: countText(bones?.count ?? manifest.slots) }),
        ...(effects?.sprite && { Particles: countText(effects.sprite.slots) }),
        Frames: countText(clips.reduce((sum, clip) => sum + clip.frame_count, 0)),
        "GPU memory": bytesText(manifest.texture_bytes),
        "Worst error": Number.isNaN(worst) ? "not measured" : lengthText(worst),
        ...(manifest.error_budget && { Budget: lengthText(manifest.error_budget) }),
    };
    document.title = `${contents.title} · meshkiln`;
    byId("title").textContent = contents.title;
    byId("summary").textContent = [`${manifest.mode} bake`, precision, manifest.target]
        .filter(Boolean)
        .join(" · ");
    fill(
        byId("facts"),
        Object.entries(facts).map(([term, value]) =>
            element("div", {}, element("dt", {}, term), element("dd", {}, value)),
        ),
    );
}

/** @param {import("../engines/web/manifest.js").Clip[]} clips */
export function listClips(clips) {
    const rows = clips.map((clip, index) => {
        const notes = [`${clip.loop ? "↻ " : ""}${clip.duration.toFixed(2)} s`];
        if (clip.max_error !== undefined) notes.push(lengthText(clip.max_error));
        const radio = element("input", { type: "radio", name: "clip", value: index, autocomplete: "off" });
        return element("label", {}, radio, nameTag(clip.name), element("small", {}, notes.join(" · ")));
    });
    fill(byId("clips"), rows);
}

/**
 * @param {import("./bake.js").Part[]} parts
 * @param {number[]} worn those to list
 */
export function listParts(parts, worn) {
    const rows = worn.map((index) => {
        const { name, slots } = parts[index];
        const box = element("input", { type: "checkbox", value: index, autocomplete: "off" });
        const size = slots.reduce((sum, [, count]) => sum + count, 0);
        return element("label", {}, box, nameTag(name), element("small", {}, `${countText(size)} slots`));
    });
    fill(byId("parts"), rows);
    /** @type {HTMLElement} */ (byId("parts").parentElement).hidden = !worn.length;
}

/**
 * Fills a menu, and shows it if there is a choice.
 * @param {string} id
 * @param {readonly string[]} choices
 * @param {number} [first] the value of the first
 */
export function listChoices(id, choices, first = 0) {
    fill(
        byId(id),
        choices.map((choice, index) => element("option", { value: first + index }, choice)),
    );
    offer(id, choices.length > 1);
}

/**
 * @param {string} id of a control in a label
 * @param {boolean} applies
 */
export function offer(id, applies) {
    /** @type {HTMLElement} */ (byId(id).parentElement).hidden = !applies;
}

/** @param {import("./payload.js").Contents["nodes"]} nodes */
export function listNodes(nodes) {
    /** @type {number[][]} */
    const children = nodes.map(() => []);
    /** @type {number[]} */
    const roots = [];
    nodes.forEach(([, parent], index) => (children[parent] ?? roots).push(index));

    /** @type {(index: number, depth: number) => HTMLElement} */
    const branch = (index, depth) => {
        const [name, , kind] = nodes[index];
        const label = [nameTag(name), element("small", {}, kind)];
        if (!children[index].length) return element("li", {}, ...label);
        const list = element("ul", {});
        const grow = () =>
            list.firstChild ||
            fill(
                list,
                children[index].map((child) => branch(child, depth + 1)),
            );
        const open = depth < OPEN_DEPTH && nodes.length <= OPEN_NODES;
        if (open) grow();
        return element(
            "li",
            {},
            element("details", { open, ontoggle: grow }, element("summary", {}, ...label), list),
        );
    };
    fill(
        byId("nodes"),
        roots.map((root) => branch(root, 0)),
    );
}
