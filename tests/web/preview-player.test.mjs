// The preview's player on a canvas of its own, showing one bake after another and two at once.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { meshkiln } from "./support/browser.mjs";
import { writeFigure } from "./support/figure.mjs";
import { assertDifferent, assertSame, flagPixels, page, scratch, stage } from "./support/preview-page.mjs";

const figure = writeFigure(path.join(scratch, "figure.gltf"));
meshkiln("bake", figure, "-o", path.join(scratch, "all"), "--no-preview");
meshkiln("view", figure, "-o", path.join(scratch, "stride.html"), "--clip", "Stride", "--mode", "bone");

// The core's GLSL is a module only in a bundle.
const glsl = (name) => `await (await fetch("/engines/core/${name}.glsl")).text()`;
await page.route("**/engines/web/core.js", (route) =>
    route.fulfill({
        contentType: "text/javascript",
        body: `export const CORE_GLSL = {
            texel: ${glsl("texel")},
            decoder: ${glsl("effects")} + ${glsl("meshkiln")},
        };`,
    }),
);

await page.evaluate(async () => {
    const { readManifest } = await import("/engines/web/manifest.js");
    const { loadBake } = await import("/preview/bake.js");
    const { payloadOf, payloadOfPage } = await import("/preview/payload.js");
    const { Player } = await import("/preview/player.js");
    const read = async (name) => new Uint8Array(await (await fetch(`/scratch/${name}`)).arrayBuffer());
    const manifest = readManifest(await read("all/figure.bake.json"));
    window.all = await loadBake(payloadOf("all", manifest, (name) => read(`all/${name}`)));
    window.stride = await loadBake(payloadOfPage(await read("stride.html")));

    const canvas = Object.assign(document.createElement("canvas"), { id: "stage" });
    canvas.style.cssText = "width: 480px; height: 240px";
    document.body.append(canvas);
    window.player = new Player(canvas);

    const gl = canvas.getContext("webgl2");
    window.liveObjects = 0;
    for (const kind of ["Buffer", "Texture", "VertexArray", "Program", "Shader"]) {
        for (const [verb, change] of Object.entries({ create: 1, delete: -1 })) {
            const call = gl[verb + kind].bind(gl);
            gl[verb + kind] = (object) => ((window.liveObjects += change), call(object));
        }
    }
});

function half({ width, height, texels }, side) {
    const isInside = (_, i) => Math.floor(((i >> 2) % width) / (width / 2)) === side;
    return { width: width / 2, height, texels: texels.filter(isInside) };
}

test("another bake keeps the clip, the time and the camera", async () => {
    await page.evaluate("player.show(all), player.set({ clip: 1 }), player.seek(0.5), player.camera.yaw = 0.2");
    const before = await stage("first bake");
    assert.ok(flagPixels(before) > 100);
    await page.evaluate("player.show(stride)");
    assertSame(await stage("second bake"), before);
});

test("two bakes stand side by side, on one clock", async () => {
    await page.evaluate("player.show(all, stride), player.set({ repeats: false, speed: 4 })");
    const before = await stage("side by side");
    await page.evaluate("player.toggle()");
    await page.waitForFunction("!player.playing");
    const after = await stage("side by side, later");
    for (const picture of [before, after]) assertSame(half(picture, 0), half(picture, 1));
    assertDifferent(after, before);
});

test("what is no longer shown leaves the GPU", async () => {
    assert.ok((await page.evaluate("liveObjects")) > 0);
    await page.evaluate("player.show()");
    assert.equal(await page.evaluate("liveObjects"), 0);
    assert.equal(flagPixels(await stage("empty")), 0);
});
