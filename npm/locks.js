// Locks on folders, which Node cannot ask the system for. A process leaves a claim, named after the folder and
// itself, in the user's temporary folder, and holds the lock if it then sees no other living process's claim.
// Of two that claim at once, at least one sees the other.

import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** @import { System } from "./internal.js" */

const CLAIMS = path.join(os.tmpdir(), `meshkiln-locks-${process.getuid?.() ?? "user"}`);

/** @type {Map<number, string>} */
const held = new Map();
let lastLock = 0;

/** @param {number} id */
function isRunning(id) {
    try {
        return process.kill(id, 0);
    } catch {
        return false;
    }
}

/**
 * Also clears away the claims of dead processes.
 * @param {string} key
 */
function hasRival(key) {
    return fs.readdirSync(CLAIMS).some((name) => {
        const [, claimed, id] = /^([0-9a-f]{64})\.(\d+)$/.exec(name) ?? [];
        if (!id || Number(id) === process.pid) return false;
        if (isRunning(Number(id))) return claimed === key;
        fs.rmSync(path.join(CLAIMS, name), { force: true });
        return false;
    });
}

/** @type {System["tryLock"]} */
export function tryLock(folder) {
    try {
        const key = createHash("sha256").update(fs.realpathSync.native(folder)).digest("hex");
        const claim = path.join(CLAIMS, `${key}.${process.pid}`);
        if ([...held.values()].includes(claim)) return "held";
        fs.mkdirSync(CLAIMS, { recursive: true, mode: 0o700 });
        // An earlier process may have had this one's id.
        fs.rmSync(claim, { force: true });
        fs.writeFileSync(claim, "", { flag: "wx" });
        held.set(++lastLock, claim);
        if (!hasRival(key)) return lastLock;
        unlock(lastLock);
        return "held";
    } catch {
        return "unavailable";
    }
}

/** @type {System["unlock"]} */
export function unlock(lock) {
    const claim = held.get(lock);
    held.delete(lock);
    if (claim) fs.rmSync(claim, { force: true });
}
