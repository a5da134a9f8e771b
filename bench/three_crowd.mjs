// three_crowd.mjs MODEL KITS: the milliseconds of script that a frame of 100,000 characters takes in three.js, as
// JSON. KITS holds two bakes of the model, `current` and `released`. Nothing is drawn.

import { readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { AnimationMixer, PerspectiveCamera } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

const [model, kits] = process.argv.slice(2);
const ACTORS = 100000;
const SKINNED = 1000;
const FRAME = 1 / 60;

/**
 * The least mean of several rounds, by the processor's time.
 * @param {() => void} frame
 * @param {number} frames in a round
 */
function milliseconds(frame, frames) {
    const rounds = Array.from({ length: 5 }, () => {
        const start = process.cpuUsage();
        for (let i = 0; i < frames; i++) frame();
        const { user, system } = process.cpuUsage(start);
        return (user + system) / 1000 / frames;
    });
    return Math.min(...rounds);
}

/**
 * The camera stands in the middle of a square of actors.
 * @param {string} kit
 * @param {{shaderTime?: boolean, turn?: number}} options `turn` is in radians a second
 */
async function timeCrowd(kit, { shaderTime = false, turn = 0 }) {
    const stem = pathToFileURL(path.join(kits, kit, kit)).href;
    const { loadCrowd } = await import(`${stem}.three.js`);
    const read = (/** @type {string} */ url) => readFile(new URL(url));
    const crowd = await loadCrowd(`${stem}.bake.json`, { read, shaderTime });
    const { min, max } = crowd.clips[0].bounds;
    const [side, spacing] = [Math.ceil(Math.sqrt(ACTORS)), Math.max(max[0] - min[0], max[2] - min[2])];
    for (let i = 0; i < ACTORS; i++) {
        const position = [(i % side) - side / 2, 0, Math.floor(i / side) - side / 2].map(
            (at) => at * spacing,
        );
        crowd.add({ position, time: i / 97, loop: true });
    }
    const camera = new PerspectiveCamera(60, 16 / 9);
    const frame = () => {
        camera.rotation.y += turn * FRAME;
        crowd.update(FRAME, camera);
    };
    return milliseconds(frame, shaderTime ? 200 : 10);
}

/** What a renderer and an AnimationMixer do for skinned meshes before anything is drawn. */
async function timeSkinned() {
    const { scene, animations } = await new GLTFLoader().parseAsync(
        new Uint8Array(await readFile(model)).buffer,
        "",
    );
    const members = Array.from({ length: SKINNED }, () => {
        const root = clone(scene);
        const mixer = new AnimationMixer(root);
        mixer.clipAction(animations[0]).play();
        const meshes = /** @type {import("three").SkinnedMesh[]} */ (
            root.getObjectsByProperty("isSkinnedMesh", true)
        );
        return { root, mixer, skeletons: new Set(meshes.map((mesh) => mesh.skeleton)) };
    });
    const frame = () => {
        for (const { root, mixer, skeletons } of members) {
            mixer.update(FRAME);
            root.updateMatrixWorld();
            for (const skeleton of skeletons) skeleton.update();
        }
    };
    return (milliseconds(frame, 10) * ACTORS) / SKINNED;
}

await writeFile(path.join(kits, "package.json"), '{"type": "module"}');
await symlink(new URL("../node_modules", import.meta.url), path.join(kits, "node_modules"));
console.log(
    JSON.stringify({
        released: await timeCrowd("released", {}),
        awake: await timeCrowd("current", {}),
        idle: await timeCrowd("current", { shaderTime: true }),
        turning: await timeCrowd("current", { shaderTime: true, turn: 1 }),
        skinned: await timeSkinned(),
    }),
);
