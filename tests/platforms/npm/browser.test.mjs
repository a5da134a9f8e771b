import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { openBrowser, repository } from "../../web/support/browser.mjs";
import { demo, inScratch, installed, nativeBake } from "./installed.mjs";

const modules = path.join(repository, "node_modules");

test("a page with no shared memory bakes the native bytes, cancels, and plays the bake", async (t) => {
    const { page, scratch, errors, close } = await openBrowser();
    t.after(close);
    cpSync(installed, path.join(scratch, "meshkiln"), { recursive: true });
    cpSync(demo, scratch, { recursive: true });
    buildSync({
        stdin: { contents: 'export * from "meshkiln/three";', resolveDir: installed },
        nodePaths: [modules],
        bundle: true,
        format: "esm",
        outfile: path.join(scratch, "player.js"),
    });
    const { hashes, ...rest } = await page.evaluate(async () => {
        const { bake } = await import("/scratch/meshkiln/index.js");
        const { loadCrowd } = await import("/scratch/player.js");
        const given = { "character.glb": await (await fetch("/scratch/character.glb")).arrayBuffer() };

        const controller = new AbortController();
        const control = { signal: controller.signal, onProgress: () => controller.abort() };
        const cancelled = await bake(given, { model: "character.glb", frames: 100000 }, control).catch(
            (e) => e.name,
        );

        const { files, report } = await bake(given, { model: "character.glb", mode: "bone" });
        const read = async (url) => files[String(url).split("/").pop()];
        const crowd = await loadCrowd(report.manifest, { read });
        crowd.add({ clip: 0 });
        crowd.update(0.1);

        const hashes = {};
        for (const [name, bytes] of Object.entries(files)) {
            hashes[name] = [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
        }
        return { hashes, cancelled, shared: crossOriginIsolated, drawn: crowd.object.children.length > 0 };
    });
    const hashed = ([name, bytes]) => [name, [...createHash("sha256").update(bytes).digest()]];
    assert.deepEqual(
        hashes,
        Object.fromEntries(Object.entries(nativeBake("character.glb --mode bone")).map(hashed)),
    );
    assert.deepEqual(rest, { cancelled: "AbortError", shared: false, drawn: true });
    assert.deepEqual(errors, []);
});

test("a bundler finds every player", () => {
    for (const player of ["three", "three-webgpu", "babylon"]) {
        const { outputFiles } = buildSync({
            stdin: { contents: `export { loadCrowd } from "meshkiln/${player}";`, resolveDir: installed },
            external: ["three", "@babylonjs/*"],
            bundle: true,
            format: "esm",
            write: false,
        });
        assert.match(outputFiles[0].text, /function loadCrowd/);
    }
});

const CALLER = `
import { bake, MeshkilnError } from "meshkiln";
import { loadCrowd } from "meshkiln/three";
import { loadCrowd as loadForWebGpu } from "meshkiln/three-webgpu";
import { loadCrowd as loadForBabylon } from "meshkiln/babylon";

const { report } = await bake({}, { model: "a.glb", lods: 2, attach: [{ file: "axe.glb", bone: "Hand" }] });
(await loadCrowd(report.manifest)).add({ clip: 0 });
(await loadForWebGpu(report.manifest)).update(0.1);
export const isMemory = (error: unknown) => error instanceof MeshkilnError && error.kind === "memory";
// @ts-expect-error
bake({}, { model: "a.glb", target: "unty" });
// @ts-expect-error
bake({}, { model: "a.glb", maxError: 1 });
// @ts-expect-error
loadForBabylon("a.bake.json");
`;

test("the types accept a caller and refuse its mistakes", () => {
    inScratch((folder) => {
        cpSync(installed, path.join(folder, "node_modules/meshkiln"), { recursive: true });
        for (const name of ["@types", "@babylonjs"]) {
            symlinkSync(path.join(modules, name), path.join(folder, "node_modules", name));
        }
        writeFileSync(path.join(folder, "caller.mts"), CALLER);
        const flags =
            "--noEmit --strict --skipLibCheck --module nodenext --target es2022 --types three".split(" ");
        execFileSync(path.join(modules, ".bin/tsc"), [...flags, "caller.mts"], {
            cwd: folder,
            stdio: "inherit",
        });
    });
});
