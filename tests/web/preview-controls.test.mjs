// The preview's keys, time bar, lists and layout, all on one page that is loaded twice.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { meshkiln } from "./support/browser.mjs";
import { writeFigure } from "./support/figure.mjs";
import { countPixels } from "./support/pictures.mjs";
import { assertSame, choose, loaded, nextFrame, open, orbit, origin, page } from "./support/preview-page.mjs";
import { scratch, slide, stage, text, WINDOW } from "./support/preview-page.mjs";

const LONG = "Armature|Armature|mixamo.com|Base_Layer|Retargeted|";

function writeEdited(name, options, edit) {
    const file = writeFigure(path.join(scratch, name), options);
    const json = JSON.parse(readFileSync(file));
    edit(json);
    writeFileSync(file, JSON.stringify(json));
    return file;
}

const rename = (name) => (name.startsWith("joint") ? name : LONG + name);
const figure = writeEdited("figure.gltf", { rename }, ({ materials }) => delete materials[1].doubleSided);
const sleeve = writeEdited("sleeve.gltf", { garment: true, bumpy: true }, ({ images, materials }) => {
    images[1].name = "tweed";
    materials[1].pbrMetallicRoughness.baseColorTexture = { index: 1 };
});
const outfits = ["--variant", "bare=", "--variant", `sleeved=${sleeve}`];
meshkiln("bake", figure, "-o", path.join(scratch, "out"), "--fps", 40, ...outfits);
await open(path.join(scratch, "out/figure.html"));

const frame = async () => Number(/frame ([\d.]+)/.exec(await text("#clock"))[1]);
const isPlaying = async () => (await nextFrame(), await page.getAttribute("#play", "aria-label")) === "Pause";
const chosen = () => page.$$eval(":checked", (all) => all.map((each) => each.id || each.value));
/** Clicks all within one frame, so that no time passes between them. */
const clickAtOnce = (...selectors) =>
    page.evaluate((all) => all.forEach((selector) => document.querySelector(selector).click()), selectors);

test("a step from between two frames reaches either of them", async () => {
    for (const [from, key, to] of [
        [29.8, "ArrowRight", 30],
        [29.2, "ArrowLeft", 29],
        [29, "ArrowRight", 30],
        [40, "ArrowRight", 40],
        [0, "ArrowLeft", 0],
    ]) {
        await slide("#scrub", Number((from / 40).toFixed(3)));
        await page.keyboard.press(key);
        assert.equal(await frame(), to);
    }
});

test("buttons step too", async () => {
    await slide("#scrub", 0.5);
    await clickAtOnce("#next", "#next", "#previous", "#next");
    assert.equal(await frame(), 22);
});

test("Space and the arrows work after a click on any control, and leave it alone", async () => {
    await page.uncheck("#repeat"); // the first click ticks it, so that slow frames cannot end the clip
    for (const control of ["#repeat", "#play", "#clips label", "#views label", "#fade"]) {
        await slide("#scrub", 0.5);
        await page.locator(control).first().click();
        const [before, fade] = [await chosen(), await page.inputValue("#fade")];
        await page.keyboard.press("ArrowLeft");
        const stepped = await frame();
        await page.keyboard.press("ArrowRight");
        assert.equal(await frame(), stepped + 1, control);
        await page.keyboard.press("Space");
        assert.ok(await isPlaying(), control);
        assert.deepEqual([await chosen(), await page.inputValue("#fade")], [before, fade], control);
    }
});

test("a control that Tab led to keeps its keys", async () => {
    await slide("#scrub", 0.5);
    await page.locator("summary", { hasText: "Clips" }).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowRight");
    assert.equal(await text("#clock"), "0.00 s · frame 0.0 / 32");
    await choose("#clips", "Sway");
});

test("Play starts from the end that the speed and Repeat now call for", async () => {
    const startOfPlay = async () => {
        await page.evaluate(async () => {
            document.getElementById("play").click();
            await new Promise(requestAnimationFrame);
            document.getElementById("play").click();
        });
        return [await frame(), await isPlaying()];
    };
    await page.uncheck("#repeat");
    await page.selectOption("#speed", "4");
    await slide("#scrub", 0.9);
    await page.click("#play");
    await page.locator("#clock", { hasText: "1.00 s" }).waitFor();
    await page.selectOption("#speed", "-1");
    assert.deepEqual(await startOfPlay(), [40, false]);

    await choose("#clips", "Stride");
    assert.equal(await frame(), 32);
});

test("Play starts again when Repeat was unticked at the end", async () => {
    await choose("#clips", "Sway");
    await page.selectOption("#speed", "0.1");
    await page.check("#repeat");
    await page.click("#play");
    await nextFrame();
    await slide("#scrub", 1);
    await page.uncheck("#repeat");
    await clickAtOnce("#play", "#play");
    assert.equal(await frame(), 0);
});

test("a pause during a cross-fade says so", async () => {
    await slide("#scrub", 0.5);
    await clickAtOnce("#play", "#clips [value='2']", "#play");
    await nextFrame();
    assert.match(await page.innerText("main"), /Cross-fade paused: 100% .*Sway/);
    await slide("#scrub", 0);
    await nextFrame();
    assert.doesNotMatch(await page.innerText("main"), /Cross-fade/);
});

test("a one-sided flag shows from behind, unless back faces are off", async () => {
    const flag = async (name) =>
        countPixels(await stage(name), (red, green, blue) => Math.min(red, blue) > 1.9 * green && red > 90);
    await orbit(450);
    assert.ok((await flag("from behind")) > 300);
    await page.uncheck("#backs");
    assert.equal(await flag("culled"), 0);
});

test("the triangles, parts and images are those of the chosen outfit", async () => {
    const described = async (outfit) => {
        await page.selectOption("#variant", outfit);
        const [facts, parts, images] = [await text("#facts"), await text("#parts"), await text("#textures")];
        return [/Triangles(\d+)/.exec(facts)[1], parts.includes("Sleeve"), images.includes("tweed")];
    };
    await choose("#views", "Textures");
    const seen = [await described("sleeved"), await described("bare")];
    await choose("#views", "Shaded");
    assert.deepEqual(seen, [
        ["401", true, true],
        ["201", false, false],
    ]);
});

test("long names are shown whole", async () => {
    const cut = await page.$$eval("#clips .name, #parts .name", (names) =>
        names.map((name) => name.scrollWidth > name.clientWidth),
    );
    assert.ok(cut.length >= 5);
    assert.ok(!cut.includes(true));
});

test("on a phone nothing covers the model or the time", async () => {
    await page.setViewportSize({ width: 390, height: 700 });
    await choose("#views", "Error");
    const names = ["#views", "#legend", "#stage", "#play", "#scrub", "#clock", "#speed", "#repeat"];
    const boxes = await Promise.all(names.map((name) => page.locator(name).boundingBox()));
    await choose("#views", "Shaded");
    await page.setViewportSize(WINDOW);
    const overlap = (a, b, at, size) => a[at] + a[size] > b[at] + 0.5 && b[at] + b[size] > a[at] + 0.5;
    boxes.forEach((a, i) => {
        assert.ok(a.x >= 0 && a.x + a.width <= 390, `${names[i]} leaves the window`);
        const other = boxes.findIndex(
            (b) => b !== a && overlap(a, b, "x", "width") && overlap(a, b, "y", "height"),
        );
        assert.equal(other, -1, `${names[i]} overlaps ${names[other]}`);
    });
});

test("a lost context is reported, and the picture comes back as it was", async () => {
    await choose("#parts", "Flag");
    const before = await stage("before the loss");
    const loss = await page.evaluateHandle(() =>
        document.getElementById("stage").getContext("webgl2").getExtension("WEBGL_lose_context"),
    );
    await loss.evaluate((extension) => {
        const lost = new Promise((resolve) => document.addEventListener("webglcontextlost", resolve, true));
        extension.loseContext();
        return lost.then(() => {});
    });
    assert.match(await text("#message"), /reload the page/);
    await loss.evaluate((extension) => extension.restoreContext());
    await page.waitForSelector("#message", { state: "hidden" });
    assertSame(await stage("restored"), before);
});

test("after Back, the controls show what is in effect", async () => {
    await slide("#crowd", 1);
    await choose("#views", "Error");
    await page.goto(origin);
    await page.goBack();
    await loaded();
    const crowd = ["1", "2"][await page.inputValue("#crowd")];
    assert.equal(await text("#crowd-text"), crowd);
    assert.equal((await text("#drawn")).includes("in view"), crowd === "2");
    assert.equal(await page.isChecked("#views [value='error']"), await page.isVisible("#legend"));
});
