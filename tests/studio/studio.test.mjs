// The studio, through its page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { strToU8, zipSync } from "fflate";
import { build, meshkiln, repository } from "../web/support/browser.mjs";
import { writeFigure } from "../web/support/figure.mjs";
import { countDifferences, countPixels, meanColumn } from "../web/support/pictures.mjs";
import { isFirefox, PAGE, unzip, useStudio } from "./driver.mjs";

const NO_FOLDERS = "Firefox's driver cannot hand over a folder";
const TRIANGLE = "v 0 0 0\nv 0.2 0 0\nv 0 0.3 0\nf 1 2 3\n";
const NOD = `HIERARCHY\nROOT joint0\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation
End Site\n{\nOFFSET 0 0.3 0\n}\n}\nMOTION\nFrames: 3\nFrame Time: 0.2\n0 0 0\n30 0 0\n0 0 0\n`;

const names = (list) => list.map((each) => each.name);
const isColoured = (red, green, blue) => Math.max(red, green, blue) - Math.min(red, green, blue) > 60;
const countColoured = (picture) => countPixels(picture, isColoured);

describe(`the studio in ${isFirefox ? "Firefox" : "Chromium"}`, () => {
    const studio = useStudio();
    const figure = (name, options) => writeFigure(studio.path(name), options);

    /** The figure as a .gltf, a .bin and a PNG in a folder of its own. */
    function figureWithSideFiles(folder) {
        meshkiln("convert", figure("whole.gltf"), "-o", studio.path(`${folder}/figure.gltf`));
        const files = fs.readdirSync(studio.path(folder)).map((name) => studio.path(`${folder}/${name}`));
        return Object.fromEntries(files.map((file) => [path.extname(file).slice(1), file]));
    }

    async function bakeFigure(name = "plain/figure.gltf", options = {}) {
        await studio.choose(figure(name, options));
        await studio.baked();
    }

    it("bakes the bundled character, which can be cancelled, as the command line does", async () => {
        assert.ok(fs.statSync(PAGE).size < 5e6);
        await studio.click("#try");
        await studio.page.waitForSelector("#clip-choice");
        await studio.page.waitForSelector("#progress progress:not([value='0'])");
        await studio.press("Cancel");
        assert.equal(await studio.settled(), "unbaked");
        assert.ok(await studio.page.$("#download:disabled"));

        for (const clip of ["Idle", "Hop"]) await studio.click(`[aria-label='Bake ${clip}']`);
        const inputs = path.dirname(studio.path("character/any"));
        execFileSync(path.join(build, "demo/make_character"), [inputs]);
        const { manifest } = await studio.expectSameAsCommand(inputs);
        assert.match(await studio.value("#command"), /--max-error 0\.1%/);
        assert.deepEqual(await studio.roles(), { "character.glb": "model", "outfit.glb": "wear" });
        assert.deepEqual(names(manifest.clips), ["Walk", "Wave"]);
        assert.ok(countColoured(await studio.picture("character")) > 5000);
    });

    it("plays what it has baked", async () => {
        await bakeFigure();
        const still = await studio.picture("still");
        await studio.click("#play");
        await studio.page.waitForFunction(() => parseFloat(document.querySelector("#clock").value) > 0.15);
        await studio.click("#play");
        assert.notEqual(countDifferences(still, await studio.picture("later")), 0);
    });

    it("guesses what further files are, and lets the guess be changed", async () => {
        await bakeFigure("parts/figure.gltf");
        const moves = figure("parts/moves.gltf", {
            rename: (name) => name.replace(/^S(way|tride|nap)$/, "$&2"),
        });
        await studio.choose(
            figure("parts/sleeve.gltf", { garment: true }),
            studio.write("parts/wand.obj", TRIANGLE),
            moves,
        );
        await studio.baked();
        const roles = {
            "figure.gltf": "model",
            "moves.gltf": "clips-from",
            "sleeve.gltf": "wear",
            "wand.obj": "attach",
        };
        assert.deepEqual(await studio.roles(), roles);

        await studio.pick("[data-file='sleeve.gltf'] select", "unused");
        await studio.click("[aria-label='Grip of wand.obj']");
        await studio.pick("#part [name='bone']", "joint4");
        const { manifest } = await studio.expectSameAsCommand(studio.path("parts"));
        assert.match(await studio.value("#command"), /--attach wand\.obj --bone joint4/);
        assert.equal(manifest.clips.length, 6);
        assert.deepEqual(names(manifest.parts).sort(), ["Flag", "Stalk", "wand"]);

        await studio.choose(studio.write("parts/other_1.obj", TRIANGLE.replaceAll("0.", "9.")));
        await studio.baked();
        assert.equal((await studio.roles())["other_1.obj"], "model");
        await studio.click("#undo");
        assert.deepEqual((await studio.result()).manifest, manifest);
    });

    it("applies each of its controls, and writes the bytes of the command that it shows", async () => {
        await bakeFigure("controls/my figure.gltf");
        const before = await studio.text("#size");
        await studio.page.focus("[aria-label='Error budget']");
        await studio.page.keyboard.press("Home");
        await studio.baked();
        assert.ok(parseFloat(await studio.text("#size")) < parseFloat(before));

        await studio.click("[aria-label='Loop Sway']");
        await studio.click("[aria-label='Loop Stride']");
        await studio.click("[aria-label='Bake Snap']");
        for (const fold of ["frames", "placing", "game"]) await studio.unfold(fold);
        for (const [key, text] of Object.entries({ start: "3", end: "21", skip: "2", height: "3m" })) {
            await studio.type(`[name='${key}']`, text);
        }
        for (const [key, value] of Object.entries({
            rotate: "0,180,0",
            lods: "1",
            socket: "joint5",
            target: "unity",
        })) {
            await studio.pick(`[name='${key}']`, value);
        }
        await studio.click("[name='root-motion']");
        await studio.click("#all-options");
        await studio.type("#table [name='name']", "Reed");

        const { manifest, folder } = await studio.expectSameAsCommand(studio.path("controls"));
        assert.equal(folder, "Reed-baked");
        assert.equal(manifest.target, "unity");
        const clips = manifest.clips.map((clip) => [clip.name, clip.loop, clip.frame_count]);
        assert.deepEqual(clips, [
            ["Sway", false, 7],
            ["Stride", true, 7],
        ]);
        assert.ok(manifest.clips[1].root_motion);
        const command = await studio.value("#command");
        for (const flag of [
            "--max-error 2%",
            "--height 3m",
            '--rotate "0,180,0"',
            "--lods 1",
            "--socket joint5",
        ]) {
            assert.ok(command.includes(flag), `${flag} is not in ${command}`);
        }
        const shown = parseFloat(await studio.text("#error")) / 1000;
        assert.ok(Math.abs(shown / Math.max(...manifest.clips.map((clip) => clip.max_error)) - 1) < 0.01);
    });

    it("offers the option table, and goes back from a value that is refused", async () => {
        await bakeFigure();
        await studio.click("#all-options");
        const offered = await studio.page.$$eval("#table [name]", (fields) =>
            fields.map((field) => field.name),
        );
        const keys = Object.keys(JSON.parse(meshkiln("help", "--schema")).definitions.bake.properties);
        assert.deepEqual(keys.filter((key) => !offered.includes(key)).sort(), [
            ...[
                "attach",
                "cache",
                "clips-from",
                "instructions",
                "model",
                "threads",
                "wear",
                "write-bone-map",
            ],
        ]);
        await studio.type("#table [name='uv']", "99");
        assert.equal(await studio.settled(), "unbaked");
        assert.match(await studio.text("#unbaked"), /'uv' is '99': expected a whole number from 1 to 7/);
        await studio.press("Back to the last bake");
        await studio.baked();
        assert.equal(await studio.value("#table [name='uv']"), "");

        await studio.click("#table [name='no-preview']");
        const { files } = await studio.expectSameAsCommand(studio.path("plain"));
        assert.ok(!("figure.html" in files));
        assert.ok(countColoured(await studio.picture("no-preview")) > 1000);
    });

    it("shows the source beside the bake", async () => {
        await bakeFigure();
        await studio.click("#compare");
        await studio.baked();
        const apart = async (name) => {
            await studio.page.$eval("#scrub", (bar) =>
                Object.assign(bar, { value: 0.5 }).dispatchEvent(new Event("input", { bubbles: true })),
            );
            const [source, bake] = [
                await studio.picture(`${name}-source`, "left"),
                await studio.picture(name, "right"),
            ];
            assert.ok(countColoured(source) > 1000);
            return Math.abs(meanColumn(source, isColoured) - meanColumn(bake, isColoured));
        };
        assert.ok((await apart("exact")) < 0.5);

        await studio.click("#all-options");
        await studio.type("#table [name='frames']", "2");
        await studio.settled();
        await studio.press("Bake without a budget");
        await studio.baked();
        assert.ok((await apart("two-frames")) > 10);
    });

    it("corrects a pairing, and saves and opens it as a project", async () => {
        await studio.choose(figure("pairs/figure.gltf"), figure("pairs/sleeve.gltf", { garment: true }));
        await studio.baked();
        const before = await studio.picture("paired");
        await studio.click("[aria-label='Bones of sleeve.gltf']");
        await studio.pick("[data-bone='joint3'] select", "=joint5");
        const corrected = await studio.result();
        assert.ok(countDifferences(before, await studio.picture("corrected")) > 500);

        await studio.press("Done");
        await studio.unfold("project");
        const saved = unzip(await studio.download("#save-project"));
        assert.deepEqual(Object.keys(saved).sort(), ["meshkiln.json", "sleeve.bones.json"]);
        assert.deepEqual(JSON.parse(Buffer.from(saved["sleeve.bones.json"])), { joint3: "joint5" });
        for (const name in saved) studio.write(`pairs/${name}`, saved[name]);
        meshkiln("build", studio.path("pairs/meshkiln.json"), "-o", studio.path("built"));
        assert.ok(
            fs.readFileSync(studio.path("built/figure/figure.glb")).equals(corrected.files["figure.glb"]),
        );

        const whole = studio.write("saved.zip", fs.readFileSync(await studio.download("#save-all")));
        await studio.open();
        await studio.choose(whole);
        assert.deepEqual((await studio.expectSameAsCommand(studio.path("pairs"))).files, corrected.files);
    });

    it("opens a project before its files, and says what is wrong with a bad one", async () => {
        await studio.choose(
            studio.write("bad/meshkiln.json", '{"bakes": [\n{"model": "a.glb", "lodz": 1}]}'),
        );
        assert.equal(await studio.settled(), "empty");
        assert.match(await studio.text("#refusals"), /meshkiln\.json: line 2.*did you mean 'lods'/);

        const bakes = [
            { model: "figure.gltf", clip: "S[wn]*" },
            { model: "figure.gltf", name: "Second" },
        ];
        await studio.choose(
            studio.write("army.json", `\ufeff${JSON.stringify({ defaults: { target: "three" }, bakes })}`),
        );
        assert.equal(await studio.settled(), "unbaked");
        assert.match(await studio.text("#unbaked"), /figure\.gltf/);
        await bakeFigure();
        assert.deepEqual(
            await studio.page.$$eval("#clip-choice input", (all) => all.map((box) => box.checked)),
            [true, false, true],
        );
        await studio.pick("[name='bake']", "1");
        await studio.baked();
        assert.match(await studio.value("#command"), /--target three.* -o Second-baked/);
    });

    it("waits for side files, and mends warnings by their buttons", async () => {
        const { gltf, bin, png } = figureWithSideFiles("side");
        await studio.choose(gltf);
        assert.equal(await studio.settled(), "empty");
        assert.match(await studio.text("#refusals"), /figure\.bin/);
        await studio.choose(bin);
        await studio.baked();
        await studio.unfold("warnings");
        assert.match(
            await studio.text("[data-code='texture-absent']"),
            /Remedy: put it in the model's folder.*Add the file/,
        );
        await studio.choose(png);
        await studio.baked();
        assert.equal(await studio.page.$("[data-code='texture-absent']"), null);

        await studio.click("[aria-label='Bake Stride']");
        await studio.unfold("game");
        await studio.click("[name='root-motion']");
        await studio.baked();
        await studio.unfold("warnings");
        await studio.press("Leave out root motion");
        await studio.expectSameAsCommand(studio.path("side"));
        assert.equal(
            await studio.page.$("[data-code='root-motion-absent'], [name='root-motion']:checked"),
            null,
        );
    });

    it("takes a zip, and keeps its work when a bad file comes", async () => {
        const files = Object.values(figureWithSideFiles("zipped")).map((file) => [
            `Pack/${path.basename(file)}`,
            fs.readFileSync(file),
        ]);
        const zip = zipSync({
            ...Object.fromEntries(files),
            "__MACOSX/Pack/._figure.gltf": strToU8("litter"),
        });
        await studio.choose(studio.write("pack.ZIP", zip));
        const good = await studio.expectSameAsCommand(studio.path("zipped"));
        const shown = await studio.picture("zipped");

        const bad = {
            "figure.gltf": ['{"asset": ', /figure\.gltf: line 1/],
            "scene.blend": ["BLENDER", /scene\.blend: .*export glTF or FBX/],
            "cut.zip": [zip.subarray(0, 200), /cut\.zip: cannot be read/],
        };
        for (const [name, [contents, message]] of Object.entries(bad)) {
            await studio.choose(studio.write(`bad/${name}`, contents));
            await studio.baked();
            assert.match(await studio.text("#refusals"), message);
        }
        await studio.press("Dismiss");
        assert.equal(countDifferences(shown, await studio.picture("after-bad")), 0);
        assert.deepEqual((await studio.result()).files, good.files);
    });

    it("takes a dropped folder", { skip: isFirefox && NO_FOLDERS }, async () => {
        figureWithSideFiles("Folder");
        studio.write("Folder/moves/nod.bvh", NOD);
        const session = await studio.page.createCDPSession();
        const data = { items: [], files: [studio.path("Folder")], dragOperationsMask: 1 };
        for (const type of ["dragEnter", "dragOver", "drop"]) {
            await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
        }
        await studio.page.waitForSelector("#files");
        const { manifest } = await studio.expectSameAsCommand(studio.path("Folder"));
        assert.deepEqual(await studio.roles(), { "figure.gltf": "model", "moves/nod.bvh": "clips-from" });
        assert.equal(manifest.clips.at(-1).name, "nod");
    });

    it("plays clips that have no model on the bundled character, until their model comes", async () => {
        await studio.choose(studio.write("lone/nod.bvh", NOD.replace("joint0", "Head")));
        await studio.page.waitForSelector("#clip-choice");
        await studio.press("Cancel");
        assert.deepEqual(await studio.roles(), { "character.glb": "model", "nod.bvh": "clips-from" });
        assert.deepEqual(
            await studio.page.$$eval("li:has(> :checked)", (all) => all.map((row) => row.dataset.clip)),
            ["nod"],
        );

        await bakeFigure("lone/figure.gltf", { rename: (name) => name.replace("joint0", "Head") });
        assert.deepEqual(await studio.roles(), { "figure.gltf": "model", "nod.bvh": "clips-from" });
    });

    it("bakes a point cache, a numbered sequence and an effect", async () => {
        const points = [0, 1, 2].map((frame) => [0, 0, 0, 0.2, 0, 0, 0, 0.3, frame / 10]);
        const header = Buffer.from(new Int32Array([1, 3, 0, 0x3f800000, 3]).buffer);
        const cache = Buffer.concat([
            Buffer.from("POINTCACHE2\0"),
            header,
            Buffer.from(new Float32Array(points.flat()).buffer),
        ]);
        await studio.choose(studio.write("cache/leaf.obj", TRIANGLE), studio.write("cache/wind.pc2", cache));
        assert.deepEqual(names((await studio.expectSameAsCommand(studio.path("cache"))).manifest.clips), [
            "wind",
        ]);

        await studio.choose(
            ...[1, 2, 3].map((frame) =>
                studio.write(`cache/cloth_0${frame}.obj`, TRIANGLE.replace("0.3", frame)),
            ),
        );
        await studio.expectSameAsCommand(studio.path("cache"));
        assert.equal((await studio.roles())["cloth_##.obj"], "model");

        await studio.click("#start-over");
        execFileSync("/usr/bin/python3", [
            "-B",
            path.join(repository, "tests/support/effect_files.py"),
            studio.path("effect/e.abc"),
        ]);
        await studio.choose(studio.path("effect/e.abc"));
        assert.ok((await studio.expectSameAsCommand(studio.path("effect"))).manifest.effects.sprite);
        await studio.click("#compare");
        await studio.baked();
        assert.equal(await studio.page.$("#refusals, #captions[hidden]"), null);
    });

    it("takes a folder of USD layers for one model", { skip: isFirefox && NO_FOLDERS }, async () => {
        const mesh =
            "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\npoint3f[] points = [(0, 0, 0), (9, 0, 0), (0, 9, 0)]";
        studio.write("Shot/assets/leaf.usda", `#usda 1.0\ndef Mesh "Leaf" {\n${mesh}\n}\n`);
        studio.write("Shot/shot.usda", "#usda 1.0\n(subLayers = [@assets/leaf.usda@])\n");
        await (await studio.page.$("[webkitdirectory]")).uploadFile(studio.path("Shot"));
        await studio.page.waitForSelector("#files");
        await studio.expectSameAsCommand(studio.path("Shot"));
        assert.deepEqual(await studio.roles(), { "shot.usda": "model" });
    });

    it("bakes where there is no WebGL", async () => {
        await studio.page.evaluate(() => void (HTMLCanvasElement.prototype.getContext = () => null));
        await bakeFigure();
        assert.match(await studio.text("#message"), /cannot be shown.*WebGL2/);
        await studio.expectSameAsCommand(studio.path("plain"));
    });

    it("keeps names as text", async () => {
        const markup = (name) => `<img src=x onerror=alert(1)>${name} "$HOME" 走`;
        await bakeFigure("names/-<b>é & 'x'.gltf", { rename: markup });
        assert.equal(await studio.text("#files .name"), "-<b>é & 'x'.gltf");
        assert.equal(await studio.text("#clip-choice .name"), markup("Sway"));
        await studio.click("#clip-choice input");
        const { manifest } = await studio.expectSameAsCommand(studio.path("names"));
        assert.deepEqual(names(manifest.clips), ["Stride", "Snap"].map(markup));
        assert.equal(await studio.page.$("img, #files b"), null);
    });

    it("works by keyboard, in a window as narrow as a phone", async () => {
        await studio.page.setViewport({ width: 390, height: 760 });
        const { keyboard } = studio.page;
        const tabTo = async (selector) => {
            for (let presses = 0; !(await studio.page.$(`${selector}:focus`)); presses++) {
                assert.ok(presses < 60, `Tab does not reach ${selector}`);
                await keyboard.press("Tab");
            }
        };
        await tabTo("[type='file']");
        await bakeFigure();
        await tabTo("[aria-label='Bake Snap']");
        await keyboard.press(" ");
        await tabTo("#all-options");
        await keyboard.press("Enter");
        await studio.page.waitForSelector("#table [type='search']:focus");
        await keyboard.type("bake tangents");
        await tabTo("[name='tangents']");
        await keyboard.press(" ");
        await keyboard.press("Escape");
        await studio.page.waitForSelector("#all-options:focus");
        await studio.baked();
        await tabTo("#download");
        assert.match(await studio.value("#command"), /--clip Sway --clip Stride --tangents/);

        const outside = await studio.page.$$eval("button, select, input, canvas", (controls) =>
            controls
                .filter((control) => control.getBoundingClientRect().right > 390)
                .map((control) => control.outerHTML),
        );
        assert.deepEqual(outside, []);
        assert.ok(
            await studio.page.$eval(
                "#download",
                (button) => button.getBoundingClientRect().bottom <= innerHeight,
            ),
        );
    });
});
