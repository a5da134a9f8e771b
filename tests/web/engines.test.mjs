// Each engine kit's vertex code on the GPU, with the mesh as that engine's importer would leave it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { DataUtils } from "three";
import { Playhead } from "../../engines/web/playhead.js";
import { Glb } from "../../preview/glb.js";
import { build, meshkiln, openBrowser, repository } from "./support/browser.mjs";
import { CLOCK, shaders } from "./support/engine-shaders.mjs";
import { writeFigure } from "./support/figure.mjs";

const { page, scratch, errors, close } = await openBrowser();
const figure = writeFigure(path.join(scratch, "figure.gltf"), { awkward: true });
after(close);

// From the engines' documentation, and not from a manifest. `axes` takes glTF's and FBX's to the engine's;
// `fileUnit` is the engine's units in one of the mesh file's, and `metre` in a metre. `v` starts from a V that
// runs upwards, as FBX holds it and as assimp gives it for any format.
const GLTF = { axes: (v) => v, fileUnit: 1, metre: 1, v: (v) => 1 - v };
const IMPORTERS = {
    generic: GLTF,
    godot: GLTF,
    cocos: GLTF,
    unity: { axes: ([x, y, z]) => [-x, y, z], fileUnit: 0.01, metre: 1, v: (v) => v },
    unreal: { axes: ([x, y, z]) => [x, z, y], fileUnit: 1, metre: 100, v: (v) => 1 - v },
};

const toHalf = (value) => DataUtils.fromHalfFloat(DataUtils.toHalfFloat(value));
const scaled = (vector, factor) => vector.map((value) => value * factor);
const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));
const mix = (a, b, share) => a.map((value, i) => value + share * (b[i] - value));
const unit = (vector) => scaled(vector, 1 / Math.hypot(...vector));
const item = (values, index, size = 3) => [...values.slice(size * index, size * index + size)];

/** Each corner of each triangle: read by assimp, then mirrored, scaled, flipped and rounded to half UVs. */
function importCorners(file, lookupSet, { axes, fileUnit, v }) {
    execFileSync("assimp", ["export", file, `${file}.json`, "-fassjson"]);
    return JSON.parse(readFileSync(`${file}.json`)).meshes.flatMap((mesh) =>
        mesh.faces.flat().map((i) => {
            const [uv, lookup] = [0, lookupSet].map((set) => item(mesh.texturecoords[set], i, 2)).map(([u, upwards]) => [u, v(upwards)]);
            return {
                position: scaled(axes(item(mesh.vertices, i)), fileUnit),
                normal: axes(item(mesh.normals, i)),
                tangent: [...uv, 0],
                before: mesh.colors ? item(mesh.colors[0], i, 4) : [1, 1, 1, 1],
                lookup: lookup.map(toHalf),
            };
        }),
    );
}

/** Those, welded and reordered. */
function importMesh(...given) {
    const vertices = importCorners(...given).map(({ position, normal, lookup }) => ({ position, normal, tangent: [1, 0, 0], lookup }));
    const welded = new Map(vertices.map((vertex) => [JSON.stringify(vertex), vertex]));
    return [...welded.keys()].sort().map((key) => welded.get(key));
}

/** Each vertex of `meshkiln pose`, in the engine's space. */
function pose(model, [clip, time], { axes, metre }) {
    const file = path.join(scratch, "posed.glb");
    meshkiln("pose", model, "--clip", `#${clip}`, "--time", time, "-o", file);
    return new Glb(readFileSync(file)).primitives().flatMap(({ attributes, indices }) =>
        [...indices].map((i) => ({
            p: scaled(axes(item(attributes.POSITION.values, i)), metre),
            n: axes(item(attributes.NORMAL.values, i)),
            t: attributes.TANGENT && axes(item(attributes.TANGENT.values, i, 4).slice(0, 3)),
        })),
    );
}

/** A function from a moment to the model's vertices there, in the order of the imported ones. */
function poser(model, vertices, importer) {
    const first = pose(model, [0, 0], importer);
    const order = vertices.map(({ position }) => first.findIndex(({ p }) => distance(p, position) < 2e-3 * importer.metre));
    assert.ok(!order.includes(-1), "the imported mesh is the first frame");
    return (moment) => {
        const posed = pose(model, moment, importer);
        return order.map((index) => posed[index]);
    };
}

// [clip, time]. On a frame, between frames, either side of the jump, and half of each of two clips at their ends.
const MOMENTS = [
    { now: [0, 0.5] },
    { now: [1, 0.35] },
    { now: [2, 0.245], held: true },
    { now: [2, 0.255], held: true },
    { now: [1, 0.8], other: [2, 0], fade: 0.5 },
];
const BEFORE = [1, 0.225];

function cursorAt(manifest, [clip, time]) {
    const [playhead, cursor] = [new Playhead(manifest.clips[clip], false, 1), []];
    playhead.seek(time);
    playhead.write(cursor, 0);
    return cursor.slice(0, 3);
}

/** It fell asleep a quarter of a second ago at twice the speed, and the clock has since started again. */
function sleeperAt(manifest, [clip, time]) {
    const { first_frame: first, frame_count: count, duration, loop, steps } = manifest.clips[clip];
    return { cursor: [first, count, duration, loop ? -1 : -2], other: [time - 0.5, 2, CLOCK[0] - 0.25 + CLOCK[2], steps.length ? clip : -1] };
}

/** One draw of every vertex at every moment. */
async function runShader(name, shader, manifest, vertices, moments = MOMENTS) {
    const encode = (moment) => (shader.keepsTime ? [...moment, 0] : cursorAt(manifest, moment));
    const states = moments.map(({ now, other = now, fade = 0 }) => ({
        cursor: [...encode(now), fade],
        other: [...encode(other), 0],
        before: [...encode(moments === MOMENTS ? BEFORE : now), 0],
        ...(shader.asleep && !fade && sleeperAt(manifest, now)),
    }));
    const rows = states.flatMap((state) => vertices.map((vertex) => ({ ...state, ...vertex })));
    const column = (key) => [key, { size: rows[0][key].length, values: rows.flatMap((row) => row[key]) }];
    const textures = {};
    for (const [sampler, files] of Object.entries(shader.textures)) {
        const urls = files.map((file) => `/scratch/${name}/${file}`);
        textures[sampler] = urls.length > 1 ? { urls } : { url: urls[0], bottomUp: shader.bottomUp };
    }
    const outputs = { p: 3, n: 3, t: 3, ...(shader.previous && { previous: 3 }) };
    const job = { source: shader.source, attributes: Object.fromEntries(Object.keys(rows[0]).map(column)), textures, outputs };
    const capture = async (text) => JSON.stringify(await (await import("/tests/web/support/feedback.js")).capture(JSON.parse(text)));
    const [result] = JSON.parse(await page.evaluate(capture, JSON.stringify(job)));
    assert.deepEqual(errors, []);
    return (output, moment) => vertices.map((_, i) => item(result[output], moment * vertices.length + i));
}

function assertClose(got, wanted, tolerance, what) {
    const worst = Math.max(...got.map((vector, i) => distance(vector, wanted[i])));
    assert.ok(worst <= tolerance, `${what} is ${worst} away, more than ${tolerance}`);
}

async function check(target, name, flags, asleep = false) {
    const [folder, importer] = [path.join(scratch, name), IMPORTERS[target]];
    meshkiln("bake", figure, "-o", folder, "--target", target, "--fps", 30, "--tangents", "--no-preview", ...flags);
    const manifestFile = path.join(folder, "figure.bake.json");
    const manifest = JSON.parse(readFileSync(manifestFile));
    const vertices = importMesh(path.join(folder, manifest.mesh), manifest.lookup_uv, importer);
    const shader = shaders[target](folder, manifest);
    const got = await runShader(name, { ...shader, asleep }, manifest, vertices);

    const place = shader.place ?? ((vector) => vector);
    const [decoded, source] = [manifestFile, figure].map((model) => poser(model, vertices, importer));
    const truth = manifest.clips[0].max_error + manifest.clips[1].max_error;
    MOMENTS.forEach(({ now, other, fade, held }, i) => {
        // Beside a jump the whole frame is held, so there the source is no guide.
        const references = [[decoded, 2e-5, 1e-3], ...(held ? [] : [[source, truth, 0.02]])];
        for (const [poseAt, reach, turn] of references) {
            const [a, b] = [poseAt(now), other && poseAt(other)];
            const blended = (key) => a.map((vertex, v) => place(b ? mix(vertex[key], b[v][key], fade) : vertex[key]));
            assertClose(got("p", i), blended("p"), reach * importer.metre, `a position at moment ${i}`);
            assertClose(got("n", i), blended("n").map(unit), turn, `a normal at moment ${i}`);
            assertClose(got("t", i), blended("t").map(unit), turn, `a tangent at moment ${i}`);
        }
    });
    if (shader.previous) assertClose(got("previous", 1), decoded(BEFORE).map(({ p }) => place(p)), 2e-5, "a previous position");
    return manifest;
}

for (const target of Object.keys(IMPORTERS)) {
    for (const mode of ["vertex", "bone"]) {
        test(`${target} plays a ${mode} bake`, async () => {
            const manifest = await check(target, `${target}-${mode}`, ["--mode", mode]);
            assert.equal(manifest.mode, mode);
            assert.equal(manifest.clips[2].steps.length, 1);
        });
    }
}

test("the generic include plays a bake of several pages and wrapped rows", async () => {
    const manifest = await check("generic", "paged", ["--max-size", 64, "--precision", "split16"]);
    assert.ok(manifest.rows_per_frame > 1 && manifest.textures.position.pages.length > 1);
});

test("Godot finds a lookup in a custom attribute", () => check("godot", "custom", ["--uv", 3, "--precision", "float"]));

test("Unity plays an EXR, which it holds upside down too", () => check("unity", "exr", ["--precision", "half"]));

for (const target of ["unity", "cocos"]) {
    test(`${target}'s shader keeps the time of a character that is asleep`, () => check(target, `${target}-asleep`, [], true));
}

for (const target of ["unity", "unreal", "cocos"]) {
    test(`${target} plays an effect as the CPU does`, async () => {
        const [name, importer, times] = [`${target}-effect`, IMPORTERS[target], [0.125, 0.3, 0.44, 0.9]];
        const [source, folder] = [path.join(scratch, "effect.abc"), path.join(scratch, name)];
        execFileSync("/usr/bin/python3", ["-B", path.join(repository, "tests/support/effect_files.py"), source]);
        meshkiln("bake", source, "--name", "figure", "-o", folder, "--target", target, "--no-preview");
        const manifestFile = path.join(folder, "figure.bake.json");
        const manifest = JSON.parse(readFileSync(manifestFile));
        const corners = importCorners(path.join(folder, manifest.mesh), manifest.lookup_uv, importer);
        const shader = shaders[target](folder, manifest, true);
        const got = await runShader(name, shader, manifest, corners, times.map((time) => ({ now: [0, time] })));

        const place = shader.place ?? ((vector) => vector);
        times.forEach((time, moment) => {
            const printed = execFileSync(path.join(build, "tests/decode_corners"), [manifestFile, `${time}`], { encoding: "utf8" });
            const numbers = printed.trim().split(/\s+/).map(Number);
            const wanted = corners.map((_, i) => item(numbers, i, 12));
            const positions = wanted.map((corner) => place(scaled(importer.axes(corner.slice(0, 3)), importer.metre)));
            assertClose(got("p", moment), positions, 2e-5 * importer.metre, `a position at ${time} s`);
            const shown = (values) => values.filter((_, i) => wanted[i].slice(0, 3).some(Boolean));
            const uvs = wanted.map(([, , , , , , , , , alpha, u, v]) => [u, importer.v(1 - v), alpha]);
            assertClose(shown(got("n", moment)), shown(uvs), 1e-4, `a UV and alpha at ${time} s`);
            assertClose(shown(got("t", moment)), shown(wanted.map((corner) => corner.slice(6, 9))), 1e-4, `a colour at ${time} s`);
        });
    });
}
