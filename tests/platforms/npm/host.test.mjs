// What the command does for its host: locks, and Windows' paths, on a disk that only pretends to have drives.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { filesIn, inScratch, installed, nativeBake } from "./installed.mjs";

const { tryLock, unlock } = await import(`${installed}/locks.js`);

function runScript(script, cwd) {
    return execFileSync(process.execPath, ["-e", `(async () => { ${script} })()`], { cwd, encoding: "utf8" });
}

test("a lock excludes others until it is given up or its process ends", () => {
    inScratch((folder) => {
        const rival = () =>
            runScript(
                `process.stdout.write(String((await import("${installed}/locks.js")).tryLock(".")))`,
                folder,
            );
        const lock = tryLock(folder);
        assert.equal(tryLock(`${folder}/.`), "held");
        assert.equal(rival(), "held");
        unlock(lock);
        assert.equal(rival(), "1");
        const again = tryLock(folder);
        assert.equal(typeof again, "number");
        unlock(again);
    });
});

const ON_DRIVE_C = String.raw`
    const { disk } = await import("${installed}/disk.js");
    const local = (path) => (typeof path === "string" ? path.replaceAll("\\", "/").replace(/^C:/, "") : path);
    for (const [name, call] of Object.entries(disk)) {
        if (typeof call === "function") disk[name] = (...values) => call(...values.map(local));
    }
    const { realPath } = disk;
    Object.assign(disk, { hasDrives: true, realPath: (path) => "C:" + realPath(path) });
    const here = "C:" + process.cwd().replaceAll("/", "\\");
    process.argv = ["node", "meshkiln", "bake", here + "\\character.glb", "--frames", "2", "-o", ".\\out\\"];
    await import("${installed}/command.js");`;

test("drives and backslashes give the same bake", () => {
    const files = inScratch((folder) => {
        runScript(ON_DRIVE_C, folder);
        return filesIn(`${folder}/out`);
    });
    assert.deepEqual(files, nativeBake("character.glb --frames 2"));
});
