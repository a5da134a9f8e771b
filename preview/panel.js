// What the controls of panel.html do: clips, the crowd, what is shown, and parts.

import { inputsIn, linkControls, mirror, mirrorOutfits } from "./controls.js";
import { byId, countText, onInput } from "./dom.js";
import { listChoices, listClips, listParts, offer } from "./lists.js";

const CROWD_SIZES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000];

/** @param {import("./bake.js").Bake} bake */
function listOffers({ clips, outfits, payload }) {
    const levels = Math.max(...outfits.map(({ meshes }) => meshes.length));
    const levelNames = Array.from({ length: levels }, (_, i) => `Level ${i}`);
    const outfitNames = outfits.map(({ name }) => name);
    listClips(clips);
    listChoices("variant", outfitNames);
    listChoices("level", levels > 1 ? ["By distance", ...levelNames] : [], -1);
    offer("sockets", Boolean(payload.manifest.sockets?.length));
    offer("travel", Boolean(clips[0].root_motion));
}

/** @param {import("./player.js").Player} player */
function connectParts(player) {
    mirrorOutfits(player, ({ parts }) => {
        const worn = new Set(player.outfits.flatMap((outfit) => outfit.parts));
        listParts(
            parts,
            [...worn].sort((a, b) => a - b),
        );
    });
    mirror(player, ({ hiddenParts }) => {
        for (const box of inputsIn("parts")) box.checked = !hiddenParts.includes(Number(box.value));
    });
    onInput("parts", ({ checked, value }) => {
        const others = player.settings.hiddenParts.filter((part) => part !== Number(value));
        player.set({ hiddenParts: checked ? others : [...others, Number(value)] });
    });
}

/** @param {import("./player.js").Player} player */
export function connectPanel(player) {
    const list = () => player.bake && listOffers(player.bake);
    player.addEventListener("show", list);
    list();
    connectParts(player);
    linkControls(player, {
        clips: "clip",
        fade: "fadeSeconds",
        variant: "outfit",
        level: "level",
        mixed: "mixed",
        ground: "ground",
        bounds: "bounds",
        backs: "backFaces",
        sockets: "sockets",
        travel: "travels",
    });
    onInput("crowd", (input) => player.set({ crowdSize: CROWD_SIZES[input.valueAsNumber] }));
    mirror(player, ({ crowdSize, fadeSeconds }) => {
        byId("crowd").value = String(CROWD_SIZES.findIndex((size) => size >= crowdSize));
        byId("crowd-text").value = countText(crowdSize);
        byId("fade-text").value = `${fadeSeconds.toFixed(2)} s`;
    });
}
