import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { demo, filesIn, installed, nativeBake } from "./installed.mjs";

const { bake, run, MeshkilnError } = await import(createRequire(`${installed}/`).resolve("meshkiln"));
const given = filesIn(demo);
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

test("a bake in memory has the native program's bytes, and reports progress", async () => {
    const steps = [];
    const options = { model: "character.glb", wear: [{ file: "outfit.glb" }], frames: 9, rotate: [0, 90, 0] };
    const { files, report } = await bake(given, options, { onProgress: (step) => steps.push(step) });
    assert.deepEqual(files, nativeBake("character.glb --wear outfit.glb --frames 9 --rotate 0,90,0"));
    assert.deepEqual([report.manifest, report.preview], ["character.bake.json", "character.html"]);
    assert.ok(steps.length > 0 && steps.every(({ stage, done }) => stage && done >= 0 && done <= 1));
    assert.deepEqual(given, filesIn(demo));
});

test("side files are found in folders, and a missing one is a warning", async () => {
    const model = { "-é/狐.obj": `mtllib m/a.mtl\nusemtl red\n${TRIANGLE}` };
    const library = new TextEncoder().encode("newmtl red\nKd 1 0 0\n").buffer;
    const [whole, lacking] = await Promise.all([
        bake(new Map([...Object.entries(model), ["-é/m/a.mtl", library]]), { model: "-é/狐.obj" }),
        bake(model, { model: "-é/狐.obj" }),
    ]);
    const mentionsIt = ({ message }) => message.includes("a.mtl");
    assert.deepEqual([whole.warnings.some(mentionsIt), lacking.warnings.some(mentionsIt)], [false, true]);
    assert.ok("狐.glb" in whole.files);
});

test("bad files and options are errors that name them", async () => {
    await assert.rejects(bake({ "a.glb": "glTF, not" }, { model: "a.glb" }), (error) => {
        assert.ok(error instanceof MeshkilnError);
        assert.deepEqual([error.kind, error.file], ["input", "a.glb"]);
        return true;
    });
    await assert.rejects(bake({}, { model: "a.glb" }), { kind: "io", file: "a.glb" });
    await assert.rejects(bake({}, { model: "a.glb", maxError: 1 }), {
        kind: "argument",
        file: "",
        cause: /max-error/,
    });
    await assert.rejects(bake({ "a.glb": 5 }, { model: "a.glb" }), TypeError);
    await assert.rejects(run(["--version"], { a: "", "a/b": "" }), /'a\/b' clashes/);
});

test("a signal cancels, before the work or during it", async () => {
    const long = { model: "character.glb", frames: 100000 };
    await assert.rejects(bake(given, long, { signal: AbortSignal.abort() }), { name: "AbortError" });
    const controller = new AbortController();
    const control = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(bake(given, long, control), { name: "AbortError" });
});

test("run gives any command's status, output and new files", async () => {
    const baked = await run(["bake", "character.glb", "--frames", "3", "-o", "a/b"], given);
    const both = { ...given, ...baked.files };
    assert.equal((await run(["verify", "a/b/character.bake.json"], both)).status, 0);
    assert.equal((await run(["bake", "character.glb", "--frames", "3", "-o", "a/b"], both)).status, 0);

    const info = await run(["info", "character.glb", "--json"], given);
    assert.ok(JSON.parse(info.stdout).clips.length > 0);
    assert.deepEqual(info.files, {});

    const wrong = await run(["bke"]);
    assert.equal(wrong.status, 2);
    assert.match(wrong.stderr, /'bake'/);
});
