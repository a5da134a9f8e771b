// Effects in the GLSL and HLSL cores against the CPU decoder, with the table loaded as the kits load it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { decoderSource } from "../../engines/web/shader.js";
import { Glb } from "../../preview/glb.js";
import { meshkiln, openBrowser, repository } from "./support/browser.mjs";
import { decodeCorners } from "./support/decoded.mjs";
import { core, hlslToGlsl } from "./support/engine-shaders.mjs";

const { page, scratch, errors, close } = await openBrowser();
after(close);

const TIMES = [0, 0.125, 0.3, 0.3749999, 0.44, 0.74, 0.75, 0.9, 1, 2];
const NUMBERS = 12; // position, normal, colour and UV

function bake(name, parts, flags) {
    const [source, folder] = [path.join(scratch, "effect.abc"), path.join(scratch, name)];
    execFileSync("/usr/bin/python3", [
        "-B",
        path.join(repository, "tests/support/effect_files.py"),
        source,
        ...parts,
    ]);
    meshkiln("bake", source, "-o", folder, "--no-preview", ...flags);
    const file = path.join(folder, "effect.bake.json");
    return { name, folder, file, manifest: JSON.parse(readFileSync(file)) };
}

/** Of every triangle's corners, in order. */
function attributesOf({ folder, manifest }) {
    const primitives = new Glb(readFileSync(path.join(folder, manifest.mesh))).primitives();
    const column = (name, size) => ({
        size,
        values: primitives.flatMap(({ attributes: { [name]: attribute }, indices }) =>
            [...indices].flatMap((i) =>
                attribute ? [...attribute.values.subarray(size * i, size * (i + 1))] : Array(size).fill(1),
            ),
        ),
    });
    return {
        position: column("POSITION", 3),
        normal: column("NORMAL", 3),
        tangent: column("TEXCOORD_0", 2),
        lookup: column("TEXCOORD_1", 2),
        cursor: column("COLOR_0", 4),
    };
}

// hlslToGlsl fixes the names: `tangent` carries the UV and `cursor` the colour. `other` is the two clips' times
// and the fade, and `before` the screen's right. `t` returns the UV and alpha, and `previous` the colour.
function mainOf({ clips: [clip] }) {
    const range = `vec3(${clip.first_frame}.0, ${clip.frame_count}.0, ${clip.duration.toFixed(3)})`;
    return `int slot = meshkiln_slot(lookup);
        vec3 now = meshkiln_cursor(${range}, other.x), then = meshkiln_cursor(${range}, other.y);
        vec4 color = cursor;
        vec2 uv = tangent.xy;
        p = position, n = normal, t = vec3(1.0, 0.0, 0.0);
        meshkiln_turn_card(slot, before.xyz, vec3(0.0, 2.0, 0.0), p, n, t);
        meshkiln_cross_fade(slot, now, then, other.z, p, n, t);
        meshkiln_shade(slot, now, then, other.z, color, uv);
        t = vec3(uv, color.a), previous = color.rgb;`;
}

const LANGUAGES = {
    GLSL: (baked, textures) => `#version 300 es
        ${decoderSource(baked.manifest, textures, core)}
        in vec3 position, normal, tangent;
        in vec2 lookup;
        in vec4 cursor, other, before;
        out vec3 p, n, t, previous;
        void main() { ${mainOf(baked.manifest)} }`,

    HLSL(baked, textures) {
        const translate = (glsl) => glsl.replace(/\bvec(?=\d)/g, "float").replace(/\bivec/g, "int");
        const numbers = translate(decoderSource(baked.manifest, textures, { texel: "", decoder: "" }))
            .replace(/^const/gm, "static const")
            .replace(/uniform highp sampler2DArray/g, "Texture2DArray<float4>")
            .replace(/texelFetch\((\w+), (.*?), 0\)\.rgb/g, "$1.Load(int4($2, 0)).rgb");
        const [texel, effects, decoder] = ["texel", "effects", "meshkiln"].map((name) =>
            readFileSync(path.join(repository, `engines/core/${name}.hlsl`), "utf8"),
        );
        return hlslToGlsl(
            baked.folder,
            `${texel}\n${numbers}\n${effects}\n${decoder}
            void main(float3 position : A0, float3 normal : A1, float3 tangent : A2, float2 lookup : A3,
                      float4 cursor : A4, float4 other : A5, float4 before : A6,
                      out float3 p : B0, out float3 n : B1, out float3 t : B2, out float3 previous : B3) {
                ${translate(mainOf(baked.manifest))}
            }`,
        );
    },
};

/** Runs in the page. Without a job it only describes the textures. */
async function inPage({ name, manifest, job }) {
    const { capture, fetchBytes } = await import("/tests/web/support/feedback.js");
    const { samplerName } = await import("/engines/web/shader.js");
    const { loadTextures } = await import("/engines/web/textures.js");
    const { framesPerLayer, arrays } = await loadTextures(manifest, (file) =>
        fetchBytes(`/scratch/${name}/${file}`),
    );
    if (!job) {
        return {
            framesPerLayer,
            arrays: arrays.map((array) => ({ name: array.name, lowLayer: array.lowLayer })),
        };
    }
    const textures = Object.fromEntries(arrays.map((array) => [samplerName(array.name), array]));
    return (await capture({ ...job, textures }))[0];
}

/** NUMBERS for each corner, at each of the moments in turn. A moment is `other` and `before` together. */
async function decodeOnGpu(baked, language, moments) {
    const own = attributesOf(baked);
    const count = own.lookup.values.length / 2;
    const attributes = Object.fromEntries(
        Object.entries(own).map(([name, { size, values }]) => [
            name,
            { size, values: moments.flatMap(() => values) },
        ]),
    );
    ["other", "before"].forEach((name, i) => {
        const values = moments.flatMap((moment) =>
            Array(count)
                .fill(moment.slice(3 * i, 3 * i + 3))
                .flat(),
        );
        attributes[name] = { size: 3, values };
    });
    const source = LANGUAGES[language](baked, await page.evaluate(inPage, baked));
    const job = { source, attributes, outputs: { p: 3, n: 3, t: 3, previous: 3 } };
    const { p, n, t, previous } = await page.evaluate(inPage, { ...baked, job });
    assert.deepEqual(errors, []);
    return Array.from({ length: p.length / 3 }, (_, corner) => {
        const [place, normal, [u, v, alpha], rgb] = [p, n, t, previous].map((all) =>
            all.slice(3 * corner, 3 * corner + 3),
        );
        return [...place, ...normal, ...rgb, alpha, u, v];
    }).flat();
}

const decodeOnCpu = (baked, times) => decodeCorners(baked.file, times).flat();

/** What is hidden has only a position. */
function assertNear(actual, expected) {
    assert.equal(actual.length, expected.length);
    const wrong = actual.findIndex((value, i) => {
        const number = i % NUMBERS;
        const isHidden = !expected.slice(i - number, i - number + 3).some(Boolean);
        return !(isHidden && number >= 3) && !(Math.abs(value - expected[i]) <= 2e-5);
    });
    assert.equal(
        wrong,
        -1,
        `number ${wrong % NUMBERS} of a corner is ${actual[wrong]}, not ${expected[wrong]}`,
    );
}

const shard = path.join(scratch, "shard.obj");
writeFileSync(shard, "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 4 2\n");
const BAKES = [
    bake("vertex", [], ["--max-size", 16]),
    bake("bone", [], ["--mode", "bone", "--precision", "float"]),
    bake("coarse", [], ["--precision", "8bit", "--no-normals", "--frames", 4]),
    bake("alone", ["splash"], []),
    bake("copies", ["sparks"], ["--sprite-mesh", shard]),
];

for (const language of Object.keys(LANGUAGES)) {
    for (const baked of BAKES) {
        test(`${language} plays the ${baked.name} bake as the CPU does`, async () => {
            const moments = TIMES.map((time) => [time, 0, 0, 1, 0, 0]);
            assertNear(await decodeOnGpu(baked, language, moments), decodeOnCpu(baked, TIMES));
        });
    }

    test(`${language} turns cards to the screen, and nothing else`, async () => {
        const [baked] = BAKES;
        const [turned, plain] = [
            await decodeOnGpu(baked, language, [[0.5, 0, 0, 0, 0, -3]]),
            decodeOnCpu(baked, [0.5]),
        ];
        const { position, lookup } = attributesOf(baked);
        const firstParticle = baked.manifest.slots + baked.manifest.effects.remesh.slots;
        let cards = 0;
        for (let corner = 0; corner < plain.length / NUMBERS; corner++) {
            const [actual, expected] = [turned, plain].map((all) =>
                all.slice(NUMBERS * corner, NUMBERS * corner + 6),
            );
            if (lookup.values[2 * corner] >= firstParticle) {
                // Sparks are at z = 0.1 * n, and from 0.15 to 0.2 m wide.
                const across = expected[2] - actual[2];
                const shows = expected.slice(0, 3).some(Boolean);
                assert.ok(!shows || Math.abs(across / position.values[3 * corner] - 0.175) < 0.026);
                expected.splice(0, 6, expected[0] - across, expected[1], actual[2], 1, 0, 0);
                cards += shows / 6;
            }
            assertNear(actual, expected);
        }
        assert.equal(Math.round(cards), 3);
    });

    test(`${language} cross-fades what can be mixed, and takes the rest from the stronger clip`, async () => {
        const [baked] = BAKES;
        const [weaker, stronger] = [decodeOnCpu(baked, [0.125]), decodeOnCpu(baked, [0.5])];
        const { lookup } = attributesOf(baked);
        const flagSlots = baked.manifest.parts[0].slots[0][1];
        const faded = await decodeOnGpu(baked, language, [[0.125, 0.5, 0.75, 1, 0, 0]]);
        const expected = stronger.map((value, i) => {
            if (lookup.values[2 * Math.floor(i / NUMBERS)] >= flagSlots) return value;
            return 0.25 * weaker[i] + 0.75 * value;
        });
        const butNormals = (all) => all.map((value, i) => (i % NUMBERS < 3 || i % NUMBERS > 5 ? value : 0));
        assertNear(butNormals(faded), butNormals(expected));
    });
}
