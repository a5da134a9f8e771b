// The studio sorts dropped files by name before the program sees them.

import assert from "node:assert/strict";
import { writeFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import test from "node:test";
import { kindOf } from "../../studio/paths.js";
import { meshkiln } from "./support/browser.mjs";

test("the studio takes every format that the program reads for a model", (t) => {
    const folder = mkdtempSync(path.join(tmpdir(), "meshkiln-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const unknown = path.join(folder, "a.unknown");
    writeFileSync(unknown, "?");
    assert.throws(
        () => meshkiln("info", unknown),
        ({ stderr }) => {
            const listed = stderr.split("meshkiln reads")[1].match(/\.[a-z.]*[a-z]/g);
            const missed = listed.filter((extension) => kindOf(`a${extension}`) !== "model");
            assert.deepEqual(missed, [".bake.json"]);
            return true;
        },
    );
});
