// Effects in the written kits. Each picture is compared with the engine's own of what the CPU decoder gives.
// $MESHKILN_EFFECTS may list more files to check, one a line, each with any flags of its bake.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { Matrix4, Vector3 } from "three";
import { joinGlb, splitGlb } from "../../engines/web/glb.js";
import { meshkiln, repository } from "./support/browser.mjs";
import { writeDecoded } from "./support/decoded.mjs";
import { writeFigure } from "./support/figure.mjs";
import { countDifferences } from "./support/pictures.mjs";
import { EYE, TARGET } from "./support/stage.js";
import { assertDifferent, assertSame, KITS, openTheatre } from "./support/stages.mjs";

const { scratch, close, bundle, openStage } = await openTheatre();
after(close);

/** Pixels. A card covers about 20. */
const SAME = 4;
const YAW = 0.5;
/** Of the clip. */
const SHARES = [0.3, 0.44, 0.83];

function writeEffect(name, ...parts) {
    const file = path.join(scratch, name);
    execFileSync("/usr/bin/python3", [
        "-B",
        path.join(repository, "tests/support/effect_files.py"),
        file,
        ...parts,
    ]);
    return file;
}

/** No fixture has both changing UVs and an image, so the figure's is lent to every material. */
function paint(folder, name, figure) {
    const file = path.join(folder, `${name}.glb`);
    const { json, binary } = splitGlb(readFileSync(file));
    const { images, textures, samplers } = JSON.parse(readFileSync(figure));
    writeFileSync(path.join(folder, "paint.png"), Buffer.from(images[0].uri.split(",")[1], "base64"));
    for (const material of json.materials) material.pbrMetallicRoughness.baseColorTexture = { index: 0 };
    const painted = { ...json, textures, samplers, images: [{ uri: "paint.png" }] };
    writeFileSync(file, joinGlb(painted, [binary], binary.length));
}

const figure = writeFigure(path.join(scratch, "figure.gltf"));
const others = process.env.MESHKILN_EFFECTS?.split("\n").map((line) => line.split(" ")) ?? [];
const BAKES = {
    mixed: [writeEffect("mixed.abc"), "--mode", "bone", "--max-size", 32],
    painted: [writeEffect("solid.abc", "splash", "sparks"), "--sprite-mesh", figure],
    ...Object.fromEntries(others.map((words) => [path.parse(words[0]).name, words])),
};
for (const target of new Set(Object.values(KITS))) {
    const folder = path.join(scratch, target);
    for (const [name, words] of Object.entries(BAKES)) {
        meshkiln("bake", ...words, "-o", folder, "--name", name, "--target", target, "--no-preview");
    }
    paint(folder, "painted", figure);
}

/** A turned actor that fills the stage. `side` is -1 where the scene mirrors X. */
function placeToFit({ min, max }, side) {
    const scale = 3.4 / Math.max(...max.map((high, axis) => high - min[axis]));
    const foot = new Vector3((side * (min[0] + max[0])) / 2, min[1], (min[2] + max[2]) / 2);
    foot.multiplyScalar(-scale).applyAxisAngle(new Vector3(0, 1, 0), side * YAW);
    return { position: [foot.x, foot.y + 0.02, foot.z], yaw: side * YAW, scale };
}

const toScreen = new Matrix4().lookAt(new Vector3(...EYE), new Vector3(...TARGET), new Vector3(0, 1, 0));
const axes = toScreen.premultiply(new Matrix4().makeRotationY(-YAW)).elements;
const SCREEN = { right: axes.slice(0, 3), up: axes.slice(4, 7), back: axes.slice(8, 11) };

for (const [kit, target] of Object.entries(KITS)) {
    describe(kit, () => {
        let stage;
        before(async () => {
            await bundle(kit, "mixed");
            stage = await openStage(kit, {});
        });

        for (const name of Object.keys(BAKES)) {
            test(`${name} plays as the CPU decodes it, on the shader's clock`, async (context) => {
                const file = path.join(scratch, target, `${name}.bake.json`);
                const { clips, effects } = JSON.parse(readFileSync(file));
                const place = placeToFit(clips[0].bounds, kit === "babylon" ? -1 : 1);
                // A card turns to the light as well, which a still model cannot do.
                const shadows = !effects?.sprite?.cards;
                const pictures = [];
                for (const seconds of SHARES.map((share) => share * clips[0].duration)) {
                    const still = `${target}/${name}.${seconds}.glb`;
                    writeDecoded(path.join(scratch, still), file, seconds, SCREEN);
                    pictures.push(await stage.bake(`${name}?idle`, [place], { seconds, shadows }));
                    assertSame(
                        context,
                        pictures.at(-1),
                        await stage.source(still, [place], { shadows }),
                        SAME,
                    );
                }
                assertDifferent(pictures[0], pictures.at(-1));
                if (shadows) return;
                const seconds = SHARES[0] * clips[0].duration;
                const shadowed = await stage.bake(`${name}?idle`, [place], { seconds });
                assert.ok(countDifferences(shadowed, pictures[0]) > SAME, "no shadow");
            });
        }
    });
}
