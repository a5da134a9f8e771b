// A moment of a bake as a still model, from the CPU decoder, for an engine to draw beside the bake itself.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { aligned, joinGlb } from "../../../engines/web/glb.js";
import { Glb } from "../../../preview/glb.js";
import { build } from "./browser.mjs";

/** Where each attribute is among the numbers of a corner. */
const CORNER = { POSITION: [0, 3], NORMAL: [3, 6], COLOR_0: [6, 10], TEXCOORD_0: [10, 12] };

/** Of the first clip: for each corner of each triangle, at each time in turn, the numbers of CORNER. */
export function decodeCorners(file, times) {
    const options = { encoding: "utf8", maxBuffer: 1 << 28 };
    const printed = execFileSync(
        path.join(build, "tests/decode_corners"),
        [file, ...times.map(String)],
        options,
    );
    return printed
        .trim()
        .split("\n")
        .map((line) => line.split(" ").map(Number));
}

/** The decoder leaves a card's six corners facing +Z. */
function turnCard(corners, { right, up, back }) {
    const centre = [0, 1, 2].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / 6);
    for (const corner of corners) {
        const [x, y] = [corner[0] - centre[0], corner[1] - centre[1]];
        corner.splice(0, 6, ...centre.map((at, axis) => at + x * right[axis] + y * up[axis]), ...back);
    }
}

/** `screen` has the viewer's `right`, `up` and `back`, in the bake's space. */
export function writeDecoded(output, file, time, screen) {
    const { mesh, slots, effects } = JSON.parse(readFileSync(file));
    const firstCard = effects?.sprite?.cards ? slots + (effects.remesh?.slots ?? 0) : Infinity;
    const glb = new Glb(readFileSync(path.join(path.dirname(file), mesh)));
    const [{ json }, all, primitives] = [glb, decodeCorners(file, [time]), glb.primitives()];
    const parts = [glb.binary];
    let size = aligned(glb.binary.length);

    function addAccessor(corners, [from, to]) {
        const values = new Float32Array(corners.flatMap((corner) => corner.slice(from, to)));
        const view = { buffer: 0, byteOffset: size, byteLength: values.byteLength };
        parts.push(new Uint8Array(values.buffer));
        size += values.byteLength;
        const bufferView = json.bufferViews.push(view) - 1;
        const bounds = from ? {} : { min: [-1e3, -1e3, -1e3], max: [1e3, 1e3, 1e3] };
        const type = `VEC${to - from}`;
        return (
            json.accessors.push({ bufferView, componentType: 5126, count: corners.length, type, ...bounds }) -
            1
        );
    }

    json.meshes
        .flatMap((each) => each.primitives)
        .forEach((primitive, index) => {
            const { indices, attributes } = primitives[index];
            const corners = all.splice(0, indices.length);
            const [low, high] = attributes.TEXCOORD_1.values.subarray(2 * indices[0]);
            if (low + 1024 * high >= firstCard) {
                for (let i = 0; i < corners.length; i += 6) turnCard(corners.slice(i, i + 6), screen);
            }
            const names = Object.keys(CORNER).filter((name) => name in attributes);
            primitive.attributes = Object.fromEntries(
                names.map((name) => [name, addAccessor(corners, CORNER[name])]),
            );
            delete primitive.indices;
        });
    writeFileSync(output, joinGlb({ ...json, buffers: [{ byteLength: size }] }, parts, size));
}
