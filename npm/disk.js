// The System of the command under Node.

import fs from "node:fs";
import os from "node:os";
import tty from "node:tty";
import { tryLock, unlock } from "./locks.js";

/** @import { System } from "./internal.js" */

const LARGEST_CALL = 2 ** 30; // Node refuses to move 2 GB at once
const KILLED_BY_SIGPIPE = 141;
const ON_WINDOWS = process.platform === "win32";
const SHARE_NOTHING = 0x10000000; // libuv's UV_FS_O_EXLOCK on Windows, which Node does not name
const OPEN_FLAGS = {
    read: fs.constants.O_RDONLY | fs.constants.O_NONBLOCK,
    create: "wx",
    alone: fs.constants.O_RDWR | SHARE_NOTHING,
};

/** @type {System["print"]} */
function print(stream, bytes) {
    // Windows' console would read the bytes in its own code page, and show the progress bar's escapes.
    if (ON_WINDOWS && tty.isatty(stream)) {
        (stream === 1 ? process.stdout : process.stderr).write(bytes.slice());
        return;
    }
    for (let done = 0; done < bytes.length;) {
        try {
            done += fs.writeSync(stream, bytes, done);
        } catch (error) {
            const { code } = /** @type {NodeJS.ErrnoException} */ (error);
            if (code === "EPIPE") process.exit(KILLED_BY_SIGPIPE);
            if (code !== "EAGAIN") throw error;
            // The pipe is full, and Node has set it not to block.
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        }
    }
}

/** @type {System} */
export const disk = {
    coreCount: os.availableParallelism(),
    hasDrives: ON_WINDOWS,
    hasTerminal: tty.isatty(2),
    processId: process.pid,
    print,

    open: (path, how) => fs.openSync(path, OPEN_FLAGS[how]),
    read(file, offset, bytes) {
        let done = 0;
        for (let more = 1; more > 0 && done < bytes.length; done += more) {
            const part = bytes.subarray(done, done + LARGEST_CALL);
            more = fs.readSync(file, part, 0, part.length, offset + done);
        }
        return done;
    },
    write(file, offset, bytes) {
        for (let done = 0; done < bytes.length;) {
            const part = bytes.subarray(done, done + LARGEST_CALL);
            done += fs.writeSync(file, part, 0, part.length, offset + done);
        }
    },
    close: fs.closeSync,
    overwrite: fs.writeFileSync,
    status(pathOrFile, followLinks) {
        const found =
            typeof pathOrFile === "number"
                ? fs.fstatSync(pathOrFile, { bigint: true })
                : (followLinks ? fs.statSync : fs.lstatSync)(pathOrFile, { bigint: true });
        const kind = found.isFile() ? "file" : found.isDirectory() ? "folder" : "other";
        return { kind, size: found.size, modified: found.mtimeNs, volume: found.dev, number: found.ino };
    },

    realPath(path) {
        const real = fs.realpathSync.native(path);
        return disk.hasDrives ? real.replaceAll("\\", "/") : real;
    },
    list: (folder) => fs.readdirSync(folder),
    replace: fs.renameSync,
    link: fs.linkSync,
    removeFile: fs.unlinkSync,
    makeFolder: fs.mkdirSync,
    removeFolder: fs.rmdirSync,
    tryLock,
    unlock,
};
