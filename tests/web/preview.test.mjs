// The preview page, opened from disk and worked through its controls.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { meshkiln, repository } from "./support/browser.mjs";
import { writeFigure } from "./support/figure.mjs";
import { countDifferences, countPixels, meanColumn } from "./support/pictures.mjs";
import { assertDifferent, assertSame, choose, errors, flagPixels, isCloth } from "./support/preview-page.mjs";
import { nextFrame, open, orbit, page, scratch, slide, stage, text } from "./support/preview-page.mjs";

const figure = writeFigure(path.join(scratch, "figure.gltf"));

async function bakeAndOpen(folder, ...flags) {
    meshkiln("bake", figure, "-o", path.join(scratch, folder), ...flags);
    await open(path.join(scratch, folder, "figure.html"));
}

describe("a vertex bake", () => {
    test("opens with its facts, its materials and its texture", async () => {
        await bakeAndOpen("vertex", "--fps", 20);
        assert.equal(await page.title(), "figure · meshkiln");
        assert.match(await text("#facts"), /Triangles201.*Frames51.*Worst error[\d.]+ mm/);
        assert.deepEqual(await page.locator("#clips .name").allTextContents(), ["Sway", "Stride", "Snap"]);
        const picture = await stage("shaded");
        assert.ok(flagPixels(picture) > 300);
        assert.ok(countPixels(picture, (red, green, blue) => red > 1.5 * green && red > 1.5 * blue) > 300);
        assert.ok(countPixels(picture, (red, green, blue) => blue > 1.5 * green && blue > 1.5 * red) > 300);
    });

    test("scrubs, and steps by frames", async () => {
        const start = await stage("start");
        await slide("#scrub", 0.5);
        assert.equal(await text("#clock"), "0.50 s · frame 10.0 / 20");
        assertDifferent(await stage("middle"), start);
        await page.keyboard.press("ArrowRight");
        assert.equal(await text("#clock"), "0.55 s · frame 11.0 / 20");
        await slide("#scrub", 1);
        assertSame(await stage("end"), start);
    });

    test("plays at the chosen speed, and stops at the end unless it repeats", async () => {
        await page.uncheck("#repeat");
        for (const [speed, end] of [
            ["4", "1.00 s"],
            ["-1", "0.00 s"],
        ]) {
            await slide("#scrub", 0.3);
            await page.selectOption("#speed", speed);
            await page.click("#play");
            await page.locator("#clock", { hasText: end }).waitFor();
            assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
        }
    });

    test("cross-fades to another clip", async () => {
        await slide("#scrub", 0.5);
        const before = await stage("before the fade");
        await page.selectOption("#speed", "0.1");
        await slide("#fade", 2);
        await page.evaluate(() =>
            ["#play", "#clips [value='2']", "#play"].forEach((selector) =>
                document.querySelector(selector).click(),
            ),
        );
        assert.equal(await text("#clock"), "0.00 s · frame 0.0 / 12");
        assert.equal(flagPixels(await stage("fade begun")), flagPixels(before));
        await slide("#scrub", 0.01);
        assertDifferent(await stage("fade over"), before);
    });

    test("orbits and zooms", async () => {
        const before = await stage("front");
        await orbit(-50, 10);
        const turned = await stage("orbited");
        assertDifferent(turned, before);
        await page.mouse.wheel(0, 400);
        await nextFrame();
        assert.ok(flagPixels(await stage("zoomed out")) < 0.6 * flagPixels(turned));
    });

    test("hides parts, and shows bounds and the node tree", async () => {
        await choose("#parts", "Flag");
        assert.equal(flagPixels(await stage("no flag")), 0);
        assert.equal(await text("#drawn"), "200 triangles");
        await choose("#parts", "Flag");
        const orange = (picture) =>
            countPixels(picture, (red, green, blue) => red > 240 && Math.abs(green - 145) < 15 && blue < 90);
        assert.equal(orange(await stage("no bounds")), 0);
        await page.check("#bounds");
        assert.ok(orange(await stage("bounds")) > 30);
        await page.uncheck("#bounds");
        assert.equal(await text(`#nodes ${"> li > details > ul ".repeat(6)}> li`), "Flagmesh");
    });

    test("shows normals, the error and the textures", async () => {
        await page.dblclick("#stage");
        const shaded = await stage("reframed");
        await choose("#views", "Normals");
        assertDifferent(await stage("normals"), shaded);
        await choose("#views", "Error");
        const heat = await stage("error");
        assert.ok(
            countPixels(heat, (red, green, blue) => blue > 2 * red && blue > 90) > 100,
            "the still base is cold",
        );
        assert.ok(
            countPixels(heat, (red, green, blue) => red > 2 * blue && red > 120) > 0,
            "the worst place is hot",
        );
        assert.ok((await text("#facts")).includes(await text("#legend-top")));
        await choose("#views", "Textures");
        const kilobytes = Number(
            (statSync(path.join(scratch, "vertex/figure.normal.png")).size / 1000).toPrecision(3),
        );
        assert.match(
            await text("#textures"),
            new RegExp(`figure.normal.png\\d+ × 51${kilobytes} kB on disk.*quarters2 × 2`),
        );
        await choose("#views", "Shaded");
    });

    test("draws only those of a crowd of 10,000 that are in view", async () => {
        await choose("#parts", "Stalk");
        await slide("#crowd", 12);
        const drawn = Number(/^([\d,]+) of 10,000 in view/.exec(await text("#drawn"))[1].replace(",", ""));
        assert.ok(drawn > 100 && drawn < 5000, `${drawn} drawn`);
        assert.ok(flagPixels(await stage("crowd")) > 1000);
    });
});

test("bone mode, other engines' spaces and a page alone all show the same pose", async () => {
    const posed = async (name) => {
        await slide("#scrub", 0.4);
        return stage(name);
    };
    meshkiln("view", figure, "-o", path.join(scratch, "alone/page.html"));
    assert.deepEqual(readdirSync(path.join(scratch, "alone")), ["page.html"]);
    await open(path.join(scratch, "alone/page.html"));
    const truth = await posed("alone");
    await bakeAndOpen("unity", "--target", "unity", "--no-measure");
    assertSame(await posed("unity"), truth);
    assert.ok(await page.isDisabled("#views [value='error']"));
    await bakeAndOpen("unreal", "--target", "unreal", "--mode", "bone");
    assertSame(await posed("unreal"), truth);
});

test("a normal map looks the same with and without tangents", async () => {
    const bumpy = writeFigure(path.join(scratch, "bumpy.gltf"), { bumpy: true });
    const shown = async (name, model, ...flags) => {
        meshkiln("view", model, "-o", path.join(scratch, "bumpy.html"), ...flags);
        await open(path.join(scratch, "bumpy.html"));
        return stage(name);
    };
    const fromUvs = await shown("normal map", bumpy);
    assertSame(await shown("normal map and tangents", bumpy, "--tangents"), fromUvs);
    assertDifferent(await shown("no normal map", figure), fromUvs);
});

test("outfits, levels of detail, sockets and root motion", async () => {
    const sleeve = writeFigure(path.join(scratch, "sleeve.gltf"), { garment: true });
    const outfits = ["--variant", "bare=", "--variant", `sleeved=${sleeve}`];
    await bakeAndOpen(
        "crowd",
        "--clip",
        "Stride",
        "--lods",
        1,
        "--socket",
        "joint5",
        "--root-motion",
        ...outfits,
    );
    await page.selectOption("#level", "Level 0");
    await page.selectOption("#variant", "sleeved");
    assert.equal(await text("#drawn"), "401 triangles");
    await page.selectOption("#level", "Level 1");
    assert.ok(parseInt(await text("#drawn")) < 300);

    const withSockets = await stage("sockets");
    await page.uncheck("#sockets");
    assert.ok(countDifferences(await stage("no sockets"), withSockets) > 20);

    const columnAt = async (time, name) => {
        await slide("#scrub", time);
        return meanColumn(await stage(`${name} ${time}`), isCloth);
    };
    assert.ok(Math.abs((await columnAt(0, "in place")) - (await columnAt(1, "in place"))) < 10);
    await page.check("#travel");
    assert.ok((await columnAt(0, "travelling")) - (await columnAt(1, "travelling")) > 40);
});

describe("a large bake", () => {
    const flags = ["--frames", 41001, "--precision", "8bit", "--no-measure"];
    const filesIn = (folder, pattern) =>
        readdirSync(path.join(scratch, folder))
            .filter((name) => pattern.test(name))
            .map((name) => path.join(scratch, folder, name));
    async function pick(files) {
        await page.setInputFiles("#full-files", files);
        await page.waitForFunction(() => !/Reading|Loading/.test(document.body.innerText));
        assert.equal(await text("#message"), "");
        return page.innerText("header");
    }
    let thinned;

    test("is thinned", async () => {
        await bakeAndOpen("large", "--clip", "Sway", ...flags);
        assert.match(await text("#thinned-note"), /one in 2 of/);
        await slide("#scrub", 0.9);
        thinned = await stage("thinned");
    });

    test("refuses the textures of another, and its own with one bit changed", async () => {
        meshkiln("bake", figure, "-o", path.join(scratch, "other"), "--clip", "Stride", ...flags);
        assert.match(await pick(filesIn("other", /png$/)), /Not from this bake: figure.position/);
        const [file] = filesIn("large", /normal/);
        const buffer = readFileSync(file);
        buffer[buffer.length >> 1] ^= 1;
        const said = await pick({ name: path.basename(file), mimeType: "image/png", buffer });
        assert.ok(said.includes(`Not from this bake: ${path.basename(file)}\n`), said);
        assertSame(await stage("refused"), thinned);
    });

    test("lists the files that it still needs, and plays whole once it has them", async () => {
        const normals = filesIn("large", /normal/);
        const [, needed] = /Still needed: (.*)/.exec(await pick(filesIn("large", /position|json/)));
        assert.deepEqual(needed.split(", ").sort(), normals.map((file) => path.basename(file)).sort());
        assert.doesNotMatch(await pick(normals), /one in 2/);
        assertSame(await stage("whole"), thinned);
    });

    test("asks for no files on a page that was written alone", async () => {
        const file = path.join(scratch, "large.html");
        meshkiln("view", figure, "-o", file, "--clip", "Sway", "--mode", "vertex", ...flags);
        await open(file);
        assert.ok(await page.isHidden("#full-files"));
        assert.match(await page.innerText("#thinned"), /one in 2 of.*meshkiln bake/s);
    });
});

describe("an effect", () => {
    const isSpark = (red, green, blue) => red > 240 && blue < 40;
    const isSplash = (red, green, blue) => blue > 1.6 * red && blue > 170;
    const isLamp = (...rgb) => Math.min(...rgb) > 170;

    async function openEffect(...parts) {
        const [script, source] = [path.join(repository, "tests/support/effect_files.py"), path.join(scratch, "e.abc")];
        execFileSync("/usr/bin/python3", ["-B", script, source, ...parts]);
        meshkiln("view", source, "-o", path.join(scratch, "effect.html"));
        await open(path.join(scratch, "effect.html"));
    }

    test("shows what is there at each time, in its colours", async () => {
        await openEffect();
        const seenAt = async (time) => {
            await slide("#scrub", time);
            const picture = await stage(`effect ${time}`);
            return [isSpark, isSplash, isLamp].map((is) => countPixels(picture, is) > 20);
        };
        assert.deepEqual(await seenAt(0), [false, false, true]);
        assert.deepEqual(await seenAt(0.5), [true, true, false]);
        await choose("#parts", "Particles");
        assert.deepEqual(await seenAt(0.8), [false, true, true]);
    });

    test("of particles alone has cards that face the viewer, and one texture", async () => {
        await openEffect("sparks");
        await slide("#scrub", 0.125);
        const before = countPixels(await stage("cards"), isSpark);
        await orbit(200);
        const turned = countPixels(await stage("cards turned"), isSpark);
        assert.ok(before > 200 && Math.abs(turned / before - 1) < 0.4, `${before}, then ${turned}`);
        await choose("#views", "Textures");
        assert.match(await text("#textures"), /^effects8bit.*13 × 13/);
    });
});

test("names stay text", async () => {
    const hostile = `</script><img src=x onerror="document.title='hit'"><!-- \\ \${1} __SCRIPT__ \u2028 骨 `;
    const model = writeFigure(path.join(scratch, "<b>&amp;.gltf"), { rename: (name) => hostile + name });
    meshkiln("view", model, "-o", path.join(scratch, "names.html"));
    await open(path.join(scratch, "names.html"));
    assert.equal(await text("#clips label:first-child .name"), `${hostile}Sway`);
    assert.equal(await text("#nodes > li:last-child > .name"), `${hostile}Stalk`);
    assert.ok((await text("#parts")).includes(`${hostile}Flag`));
    assert.match(await text("#title"), /&amp;$/);
    assert.equal(await page.locator("img, b").count(), 0);
    assert.deepEqual(errors, []);
});
