// A browser for preview pages, and the means to work their controls and see their stage.

import assert from "node:assert/strict";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { openBrowser } from "./browser.mjs";
import { countDifferences, countPixels, decodePicture } from "./pictures.mjs";

/** It leaves the stage about 400 pixels each way. */
export const WINDOW = { width: 730, height: 564 };

export const { page, origin, scratch, errors, close } = await openBrowser(WINDOW);
const requests = [];
page.on("request", (request) => requests.push(request.url()));
// The page then starts paused, which keeps software rendering idle between steps.
await page.emulateMedia({ reducedMotion: "reduce" });
after(close);

export const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));
export const text = async (selector) => (await nextFrame(), page.locator(selector).textContent());
export const choose = (group, name) => page.locator(`${group} label`, { hasText: name }).click();
export const slide = (id, value) => page.locator(id).fill(String(value));
export const loaded = () => page.waitForSelector("body:not([data-state='loading'])");

export async function open(file) {
    requests.length = 0;
    await page.goto(pathToFileURL(file).href);
    await loaded();
    assert.equal(await text("#message"), "");
    assert.deepEqual(requests, [pathToFileURL(file).href]);
}

/** Drags across the stage, by which 450 pixels are half a turn. */
export async function orbit(right, down = 0) {
    await page.mouse.move(200, 280);
    await page.mouse.down();
    await page.mouse.move(200 + right, 280 + down);
    await page.mouse.up();
}

/** The canvas alone, read in the frame that draws it. */
export async function stage(name) {
    const png = await page.evaluate(async () => {
        const drawn = document.getElementById("stage");
        drawn.dispatchEvent(new WheelEvent("wheel"));
        await new Promise(requestAnimationFrame);
        const copy = Object.assign(document.createElement("canvas"), {
            width: drawn.width,
            height: drawn.height,
        });
        copy.getContext("2d", { alpha: false }).drawImage(drawn, 0, 0);
        return copy.toDataURL().split(",")[1];
    });
    assert.deepEqual(errors, []);
    return decodePicture(Buffer.from(png, "base64"), `preview ${name}`);
}

export const assertSame = (a, b) =>
    assert.ok(countDifferences(a, b) < 120, `${countDifferences(a, b)} pixels differ`);
export const assertDifferent = (a, b) =>
    assert.ok(countDifferences(a, b) > 400, `only ${countDifferences(a, b)} pixels differ`);
export const isCloth = (red, green, blue) => red > 1.9 * green && blue > 1.9 * green && blue > 140;
export const flagPixels = (picture) => countPixels(picture, isCloth);
