// The GLSL core against the CPU decoder, with the textures loaded as the kits and the preview load them.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Glb } from "../../preview/glb.js";
import { meshkiln, openBrowser, repository } from "./support/browser.mjs";
import { core } from "./support/engine-shaders.mjs";
import { writeFigure } from "./support/figure.mjs";

const { page, scratch, errors, close } = await openBrowser();
const figure = writeFigure(path.join(scratch, "figure.gltf"), { awkward: true });
after(close);

/** The named attributes of every triangle's corners, in order. */
function cornersOf(file, names) {
    const primitives = new Glb(readFileSync(file)).primitives();
    const flatten = (name) =>
        primitives.flatMap(({ attributes: { [name]: attribute }, indices }) =>
            [...indices].flatMap((i) =>
                attribute
                    ? [...attribute.values.subarray(attribute.size * i, attribute.size * (i + 1))].slice(0, 3)
                    : [0, 0, 0],
            ),
        );
    return names.map(flatten);
}

/** Runs in the page. Each moment is decoded twice: from the kits' cursor, and from the core's own. */
async function decodeOnGpu({ folder, manifest, attributes, moments, core }) {
    const { capture, fetchBytes } = await import("/tests/web/support/feedback.js");
    const { Playhead } = await import("/engines/web/playhead.js");
    const { decoderSource, samplerName } = await import("/engines/web/shader.js");
    const { loadTextures } = await import("/engines/web/textures.js");
    const textures = await loadTextures(manifest, (name) => fetchBytes(`/scratch/${folder}/${name}`));
    const source = `#version 300 es
        ${decoderSource(manifest, textures, core)}
        in vec3 position, normal, tangent;
        in vec2 lookup;
        uniform vec3 given, clip;
        uniform vec2 jump;
        uniform float seconds;
        out vec3 p, n, t, own_cursor;
        void main() {
            p = position, n = normal, t = tangent;
            meshkiln_decode(meshkiln_slot(lookup), given, p, n, t);
            float time = meshkiln_clip_time(seconds, clip.z, false);
            own_cursor = meshkiln_step(meshkiln_cursor(clip, time), time, jump.x, jump.y);
        }`;
    const draws = moments.map(({ index, time }) => {
        const clip = manifest.clips[index];
        const playhead = new Playhead(clip, false, 1);
        const given = [];
        playhead.seek(time);
        playhead.write(given, 0);
        const jump = clip.steps.map((step) => [clip.first_frame + step.frame, step.time])[0] ?? [-1, 0];
        return { given, jump, seconds: time, clip: [clip.first_frame, clip.frame_count, clip.duration] };
    });
    const samplers = Object.fromEntries(textures.arrays.map((array) => [samplerName(array.name), array]));
    const results = await capture({
        source,
        attributes,
        textures: samplers,
        outputs: { p: 3, n: 3, t: 3, own_cursor: 3 },
        draws,
    });
    return JSON.stringify(
        results.map((result, i) => ({
            ...result,
            own_cursor: result.own_cursor.slice(0, 3),
            given: draws[i].given,
        })),
    );
}

/** Both ends, a frame, between frames, past the end, and either side of each step. */
function momentsOf({ clips }) {
    return clips.flatMap(({ duration, frame_count: count, steps }, index) => {
        const frame = duration / Math.max(count - 1, 1);
        const aroundSteps = steps.flatMap(({ time }) => [time - 0.002, time + 0.002]);
        return [0, 3 * frame, 4.5 * frame, 0.83 * duration, duration + 1, ...aroundSteps].map((time) => ({
            index,
            time,
        }));
    });
}

function assertNear(actual, expected, tolerance, what) {
    assert.equal(actual.length, expected.length, what);
    const wrong = actual.findIndex((value, i) => !(Math.abs(value - expected[i]) <= tolerance));
    assert.equal(wrong, -1, `${what}: number ${wrong} is ${actual[wrong]}, not ${expected[wrong]}`);
}

async function bakeAndCompare(folder, flags) {
    meshkiln("bake", figure, "-o", path.join(scratch, folder), "--no-preview", ...flags);
    return compare(folder, "figure", flags);
}

async function compare(folder, name, flags) {
    const manifestFile = path.join(scratch, folder, `${name}.bake.json`);
    const manifest = JSON.parse(readFileSync(manifestFile));
    const wanted = ["POSITION", "NORMAL", "TANGENT", `TEXCOORD_${manifest.lookup_uv}`];
    const [position, normal, tangent, lookup] = cornersOf(path.join(scratch, folder, manifest.mesh), wanted);
    const [size, moments] = [3, momentsOf(manifest)];
    const attributes = {
        position: { size, values: position },
        normal: { size, values: normal },
        tangent: { size, values: tangent },
        lookup: { size: 2, values: lookup },
    };
    const results = JSON.parse(await page.evaluate(decodeOnGpu, { folder, manifest, attributes, moments, core }));

    moments.forEach(({ index, time }, i) => {
        const posed = path.join(scratch, "posed.glb");
        meshkiln("pose", manifestFile, "--clip", `#${index}`, "--time", time, "-o", posed);
        const [p, n, t] = cornersOf(posed, wanted);
        const { given, own_cursor: own } = results[i];
        const what = `clip ${index} at ${time} s`;
        assertNear(results[i].p, p, 1e-5, `${what}, position`);
        if (!flags.includes("--no-normals")) assertNear(results[i].n, n, 1e-4, `${what}, normal`);
        if (flags.includes("--tangents")) assertNear(results[i].t, t, 1e-4, `${what}, tangent`);
        assertNear([own[0] + own[2]], [given[0] + given[2]], 1e-4, `${what}, cursor`);
    });
    assert.deepEqual(errors, []);
    return manifest;
}

for (const mode of ["vertex", "bone"]) {
    const animated = (manifest) => manifest.textures[mode === "bone" ? "bone" : "position"];

    for (const precision of ["half", "float", "split16", "8bit"]) {
        test(`${mode} mode in ${precision}, over wrapped rows, pages and steps`, async () => {
            const flags = [
                "--mode",
                mode,
                "--precision",
                precision,
                "--tangents",
                "--max-size",
                mode === "bone" ? 48 : 32,
                "--fps",
                30,
            ];
            const manifest = await bakeAndCompare(`${mode}-${precision}`, flags);
            assert.equal(animated(manifest).precision, precision);
            assert.ok(animated(manifest).pages.length > 1);
            assert.equal(manifest.clips[2].steps.length, 1);
            if (mode === "vertex") return assert.ok(manifest.rows_per_frame > 1);
            assert.ok(
                manifest.bones.residue_slots > 0 &&
                    manifest.bones.influences > 4 &&
                    manifest.bones.texels === 4,
            );
        });
    }

    test(`${mode} mode as the first release wrote it`, () => {
        const file = path.join(scratch, `${mode}-old`, `${mode}.bake.json`);
        cpSync(path.join(repository, "tests/fixtures/version1"), path.dirname(file), { recursive: true });
        // `pose` would add root motion, which is a player's work and not the shader's.
        const manifest = JSON.parse(readFileSync(file));
        manifest.requires = manifest.requires.filter((word) => word !== "root-motion");
        writeFileSync(file, JSON.stringify(manifest));
        return compare(`${mode}-old`, mode, []);
    });

    test(`${mode} mode with no normals, uncompressed`, async () => {
        const manifest = await bakeAndCompare(`${mode}-bare`, [
            "--mode",
            mode,
            "--no-normals",
            "--compress",
            "none",
            "--uv",
            3,
        ]);
        assert.ok(!manifest.textures.normal && !manifest.bones?.normals);
    });

    test(`${mode} mode with clips of one frame, packed small`, async () => {
        const manifest = await bakeAndCompare(`${mode}-still`, [
            "--mode",
            mode,
            "--frames",
            1,
            "--compress",
            "small",
        ]);
        assert.equal(manifest.clips[0].frame_count, 1);
    });
}

test("a bake found under an error budget", async () => {
    const manifest = await bakeAndCompare("budget", ["--max-error", "5mm"]);
    assert.equal(manifest.error_budget, 0.005);
});
