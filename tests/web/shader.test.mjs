// The two routes to a decoder, the baker's and the web players', and the cores' cursor against the playback cases.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { decoderSource } from "../../engines/web/shader.js";
import { meshkiln, openBrowser, repository } from "./support/browser.mjs";
import { core, cursorShaders } from "./support/engine-shaders.mjs";
import { writeFigure } from "./support/figure.mjs";

const { page, scratch, errors, close } = await openBrowser();
const figure = writeFigure(path.join(scratch, "figure.gltf"), { awkward: true });
after(close);

function bake(name, ...flags) {
    const folder = path.join(scratch, name);
    meshkiln("bake", figure, "-o", folder, "--no-preview", "--no-measure", ...flags);
    return folder;
}

/** A decoder's declarations, spelt alike and sorted. How textures are bound is each host's own affair. */
function declarationsOf(source) {
    return source
        .replace(/\/\/.*|^uniform .*/gm, "")
        .replace(/texelFetch\(meshkiln_([a-z]+)(_low|_pages, at \+).*?, 0\)\.rgb/g, "low_$1")
        .replace(/texelFetch\(meshkiln_([a-z]+).*?, 0\)\.rgb/g, "rgb_$1")
        .replace(/\b\d[\d.]*(e[-+]?\d+)?/g, (number) => Math.fround(number))
        .split(/^(?=\w)/m)
        .map((declaration) => declaration.replace(/\s+/g, " ").trim())
        .filter(Boolean)
        .sort();
}

for (const flags of [
    "--mode vertex",
    "--mode vertex --precision split16 --tangents --max-size 64",
    "--mode vertex --precision 8bit --no-normals",
    "--mode bone --precision split16 --tangents",
    "--mode bone --precision float --no-normals",
]) {
    test(`both routes give one decoder with ${flags}`, () => {
        const folder = bake(flags.replace(/\W/g, ""), ...flags.split(" "));
        const manifest = JSON.parse(readFileSync(path.join(folder, "figure.bake.json")));
        const arrays = Object.entries(manifest.textures).map(([name, { precision, pages }]) => ({
            name,
            lowLayer: precision === "split16" ? pages.length : 0,
        }));
        const web = decoderSource(manifest, { framesPerLayer: manifest.frames_per_page, arrays }, core);
        // The web players have no table of clips.
        const [baker] = readFileSync(path.join(folder, "figure.glsl"), "utf8").split("vec4 meshkiln_clip(");
        assert.deepEqual(declarationsOf(web), declarationsOf(baker));
    });
}

async function capture(job) {
    const results = await page.evaluate(async (job) => (await import("/tests/web/support/feedback.js")).capture(job), job);
    assert.deepEqual(errors, []);
    return results[0];
}

test("split16 survives a GPU that gives the high byte only 11 bits", async () => {
    const bytes = Array.from({ length: 256 }, (_, byte) => byte);
    const { joined } = await capture({
        source: `#version 300 es
            ${core.texel}
            in float high;
            out float joined;
            void main() { joined = 65535.0 * meshkiln_split16(vec3(high), vec3(7.0 / 255.0)).x; }`,
        attributes: { high: { size: 1, values: bytes.map((byte) => Math.round((byte / 255) * 2048) / 2048) } },
        outputs: { joined: 1 },
    });
    assert.deepEqual(
        joined.map(Math.round),
        bytes.map((byte) => 256 * byte + 7),
    );
});

for (const [target, shaderOf] of Object.entries(cursorShaders)) {
    test(`the core in the ${target} kit finds the cursor of every playback case`, async () => {
        const { manifest, moments } = JSON.parse(readFileSync(path.join(repository, "tests/fixtures/playback.json")));
        const column = (size, valuesOf) => ({
            size,
            values: moments.flatMap((moment) => valuesOf(manifest.clips[moment.clip], moment)),
        });
        const stepOf = (clip, step) => (step ? [clip.first_frame + step.frame, step.time] : [-1, 0]);
        const { p: cursors } = await capture({
            source: shaderOf(bake(target, "--target", target)),
            attributes: {
                position: column(3, (clip) => [clip.first_frame, clip.frame_count, clip.duration]),
                lookup: column(2, (_, { seconds, loop }) => [seconds, Number(loop)]),
                other: column(4, (clip) => [0, 1].flatMap((i) => stepOf(clip, clip.steps[i]))),
            },
            outputs: { p: 3 },
        });
        assert.deepEqual(
            moments.map(({ name }, i) => [name, cursors.slice(3 * i, 3 * i + 3)]),
            moments.map(({ name, cursor }) => [name, cursor]),
        );
    });
}
