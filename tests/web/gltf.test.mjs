// Our glTF against other people's code: the validator, three.js, the meshopt encoder and MikkTSpace.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import { generateTangents } from "mikktspace";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { build, meshkiln, repository } from "./support/browser.mjs";
import { gltfErrors } from "./support/validate.mjs";

const scratch = mkdtempSync(path.join(tmpdir(), "meshkiln-gltf-"));
const at = (name) => path.join(scratch, name);
const run = (program, ...words) => execFileSync(path.join(build, program), words.map(String));
const range = (count) => Array.from({ length: count }, (_, i) => i);
const bytesOf = (array) => new Uint8Array(array.buffer);
const AWKWARD_FEATURES = 255;
after(() => rmSync(scratch, { recursive: true }));
run("demo/make_character", scratch);

async function load(file) {
    const gltf = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
    const meshes = [];
    gltf.scene.traverse((node) => node.isMesh && meshes.push(node));
    return { ...gltf, meshes };
}

/** An attribute's numbers for each index, denormalised. */
function perCorner({ attributes, index }, name) {
    const attribute = attributes[name];
    return Array.from(index.array).flatMap((vertex) => range(attribute.itemSize).map((i) => attribute.getComponent(vertex, i)));
}

function writeGlb(file, json, chunks) {
    const pad = (bytes, filler) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);
    const binary = Buffer.concat(chunks.map((chunk) => pad(chunk, 0)));
    const document = { asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }], ...json };
    const text = pad(Buffer.from(JSON.stringify({ ...document, buffers: [{ byteLength: binary.length }, ...(json.buffers ?? [])] })), 32);
    const words = (...values) => bytesOf(Uint32Array.from(values));
    const header = words(0x46546c67, 2, 28 + text.length + binary.length, text.length, 0x4e4f534a);
    writeFileSync(file, Buffer.concat([header, text, words(binary.length, 0x4e4942), binary]));
}

/** One primitive. Each stream is [name, componentType, type, count, bytes], with perhaps its meshopt settings last. */
function writePrimitive(file, streams) {
    const json = { accessors: [], bufferViews: [] };
    const primitive = { attributes: {} };
    let byteOffset = 0;
    for (const [name, componentType, type, count, bytes, meshopt] of streams) {
        const stored = { buffer: 0, byteOffset, byteLength: bytes.length };
        byteOffset += (bytes.length + 3) & ~3;
        const extensions = { KHR_meshopt_compression: { ...stored, count, ...meshopt } };
        const bufferView = json.bufferViews.push(meshopt ? { buffer: 1, byteLength: count * meshopt.byteStride, extensions } : stored) - 1;
        const normalized = componentType !== 5126 && name !== "indices";
        const accessor = json.accessors.push({ bufferView, componentType, type, count, normalized, min: [-9, -9, -9], max: [9, 9, 9] }) - 1;
        (name === "indices" ? primitive : primitive.attributes)[name] = accessor;
        if (meshopt) Object.assign(json, { buffers: [{ byteLength: 1 << 20 }], extensionsUsed: Object.keys(extensions) });
    }
    writeGlb(file, { ...json, meshes: [{ primitives: [primitive] }] }, streams.map((stream) => stream[4]));
}

function randomNumbers(seed) {
    return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

test("the validator finds no error in what we write", async () => {
    const files = ["character.glb", "outfit.glb", "baked/character.glb"];
    meshkiln("bake", at("character.glb"), "--frames", 2, "--uv", 3, "--no-preview", "-o", at("baked"));
    execFileSync("/usr/bin/python3", ["-B", path.join(repository, "tests/support/effect_files.py"), at("effect.abc")]);
    meshkiln("convert", at("effect.abc"), "-o", at("blinking.glb"));
    meshkiln("bake", at("effect.abc"), "--no-preview", "-o", at("baked"));
    files.push("blinking.glb", "baked/effect.glb");
    for (const seed of range(8)) {
        files.push(`awkward #${seed}.${seed % 2 ? "gltf" : "glb"}`);
        run("tests/write_awkward", at(files.at(-1)), seed + 1, seed < 6 ? AWKWARD_FEATURES : 0);
    }
    for (const file of files) assert.deepEqual(await gltfErrors(at(file)), []);
});

test("the validator does object to a broken file", async () => {
    writePrimitive(at("broken.glb"), [["POSITION", 5126, "VEC3", 4, new Uint8Array(36)]]);
    assert.notDeepEqual(await gltfErrors(at("broken.glb")), []);
});

async function poseInThree(file, clip, time) {
    const { scene, animations, meshes } = await load(file);
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(animations[clip]).setLoop(LoopOnce).play();
    mixer.update(time);
    scene.updateMatrixWorld(true);
    const place = (mesh, i) => mesh.localToWorld(mesh.getVertexPosition(i, new Vector3()));
    return meshes.flatMap((mesh) => range(mesh.geometry.attributes.position.count).map((i) => place(mesh, i)));
}

test("three.js poses our files as we do", async () => {
    // three.js skins by four joints only, so these vertices are cut down to that.
    run("tests/write_awkward", at("six.glb"), 3, AWKWARD_FEATURES);
    meshkiln("convert", at("six.glb"), "--influences", 4, "-o", at("four.glb"));
    for (const [file, clip, time] of [["character.glb", 3, 0.41], ["four.glb", 0, 0.77], ["four.glb", 1, 1.21], ["four.glb", 2, 0.5]]) {
        meshkiln("pose", at(file), "--clip", `#${clip}`, "--time", time, "-o", at("pose.obj"));
        const lines = readFileSync(at("pose.obj"), "utf8").split("\n").filter((line) => line.startsWith("v "));
        const ours = lines.map((line) => new Vector3(...line.split(" ").slice(1, 4).map(Number)));
        const theirs = (await poseInThree(at(file), clip, time)).filter((_, i, all) => all.length < 100 || i % 7 === 0);
        assert.ok(theirs.length >= 27);
        for (const point of theirs) assert.ok(ours.some((other) => other.distanceTo(point) < 2e-4), `${file}: ${point.toArray()}`);
    }
});

function meshoptStreams(version, count) {
    const random = randomNumbers(7);
    // Smooth, noisy and constant columns, so that the encoder uses every bit width.
    const wander = (i, axis) => [Math.sin(i / 40), random() * 2 - 1, 0.25, Math.cos(i / 300)][axis];
    const floats = (width, shape) => Float32Array.from(range(count).flatMap((i) => shape(range(width).map((axis) => wander(i, axis)))));
    const unit = (length) => (values) => values.map((value, i) => (i < length ? value / Math.hypot(...values.slice(0, length)) : 1));
    const [same, positive] = [(values) => values, (values) => values.map(Math.abs)];
    const pack = (name, componentType, type, bytes, filter) => {
        const byteStride = bytes.length / count;
        const packed = MeshoptEncoder.encodeVertexBufferLevel(bytes, count, byteStride, 3, version);
        return [name, componentType, type, count, packed, { mode: "ATTRIBUTES", byteStride, filter }];
    };
    const indices = bytesOf(Uint16Array.from(range(count - 2).flatMap((i) => [i, i + 1, i + 2])));
    const [mode, corners] = [version ? "TRIANGLES" : "INDICES", indices.length / 2];
    return [
        ["indices", 5123, "SCALAR", corners, MeshoptEncoder.encodeGltfBuffer(indices, corners, 2, mode), { mode, byteStride: 2 }],
        pack("POSITION", 5126, "VEC3", bytesOf(floats(3, same))),
        pack("_EXP", 5126, "VEC3", MeshoptEncoder.encodeFilterExp(floats(3, same), count, 12, 15), "EXPONENTIAL"),
        pack("_OCT8", 5120, "VEC4", MeshoptEncoder.encodeFilterOct(floats(4, (v) => unit(3)([v[0], v[2], v[1], 1])), count, 4, 8), "OCTAHEDRAL"),
        pack("_OCT16", 5122, "VEC4", MeshoptEncoder.encodeFilterOct(floats(4, (v) => unit(3)([v[0], v[3], v[1], 1])), count, 8, 12), "OCTAHEDRAL"),
        pack("_QUAT", 5122, "VEC4", MeshoptEncoder.encodeFilterQuat(floats(4, unit(4)), count, 8, 12), "QUATERNION"),
        pack("_COLOR8", 5121, "VEC4", MeshoptEncoder.encodeFilterColor(floats(4, positive), count, 4, 6), "COLOR"),
        pack("_COLOR16", 5123, "VEC4", MeshoptEncoder.encodeFilterColor(floats(4, positive), count, 8, 13), "COLOR"),
    ];
}

for (const version of [0, 1]) {
    test(`meshopt data of version ${version} decodes as meshoptimizer decodes it`, async () => {
        await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
        const streams = meshoptStreams(version, 701);
        writePrimitive(at("packed.glb"), streams);
        meshkiln("convert", at("packed.glb"), "-o", at("unpacked.glb"));
        const [theirs, ours] = await Promise.all(["packed.glb", "unpacked.glb"].map(async (file) => (await load(at(file))).meshes[0].geometry));
        for (const [name, componentType] of streams.slice(1)) {
            const [wanted, got] = [theirs, ours].map((geometry) => perCorner(geometry, name.toLowerCase()));
            const lastBit = { 5120: 1 / 127, 5121: 1 / 255, 5122: 1 / 32767, 5123: 1 / 65535, 5126: 0 }[componentType];
            assert.equal(got.length, wanted.length);
            assert.ok(wanted.every((value, i) => Math.abs(got[i] - value) <= lastBit * 1.01), name);
        }
    });
}

/** A bumpy sheet whose UVs fold back on themselves, with a collapsed triangle and some that have no UV area. */
function writeSheet(file) {
    const [side, random] = [12, randomNumbers(3)];
    const grid = (pick) => bytesOf(Float32Array.from(range(side * side).flatMap((i) => pick(i % side, Math.floor(i / side)))));
    const cells = range(side * (side - 1)).filter((i) => i % side < side - 1);
    const indices = Uint16Array.from([...cells.flatMap((i) => [i, i + 1, i + side, i + 1, i + side + 1, i + side]), 13, 13, 14]);
    writePrimitive(file, [
        ["indices", 5123, "SCALAR", indices.length, bytesOf(indices)],
        ["POSITION", 5126, "VEC3", side * side, grid((x, y) => [x + random() / 2, y + random() / 2, random()])],
        ["NORMAL", 5126, "VEC3", side * side, grid(() => new Vector3(random() - 0.5, random() - 0.5, 1).normalize().toArray())],
        ["TEXCOORD_0", 5126, "VEC2", side * side, grid((x, y) => [Math.abs(x - 5) / 8 + y / 64, (y === 7 && x === 8 ? 6 : y) / 16])],
    ]);
}

test("tangents agree with MikkTSpace", async () => {
    writeSheet(at("sheet.glb"));
    for (const file of ["sheet.glb", "outfit.glb"]) {
        run("tests/add_tangents", at(file), at("tangents.glb"));
        for (const { geometry } of (await load(at("tangents.glb"))).meshes) {
            const [position, normal, uv, ours] = ["position", "normal", "uv", "tangent"].map((name) => Float32Array.from(perCorner(geometry, name)));
            // MikkTSpace counts V up from the bottom of the image, and glTF down from the top.
            const theirs = generateTangents(position, normal, uv.map((value, i) => (i % 2 ? -value : value)));
            const worst = theirs.reduce((most, value, i) => Math.max(most, Math.abs(value - ours[i])), 0);
            assert.ok(theirs.length > 0 && worst < 1e-4, `${file}: off by ${worst}`);
        }
    }
});
