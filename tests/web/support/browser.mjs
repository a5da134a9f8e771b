// One headless Chromium, and a server on loopback that shows it the repository and a scratch folder.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const build = process.env.MESHKILN_BUILD ?? path.join(repository, "build");

export const SOFTWARE_WEBGL = ["--disable-gpu"];
export const SOFTWARE_WEBGPU = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--use-webgpu-adapter=swiftshader",
];
export const CHROMIUM_FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];
const CONTENT_TYPES = { ".js": "text/javascript", ".mjs": "text/javascript", ".html": "text/html" };

/** Runs the program under test and returns what it printed. */
export function meshkiln(...args) {
    return execFileSync(path.join(build, "meshkiln"), args.map(String), { encoding: "utf8", stdio: "pipe" });
}

/** The program that an environment variable gives, or else the first of these names on the PATH. */
export function findProgram(variable, names) {
    const folders = process.env.PATH.split(path.delimiter);
    const found =
        process.env[variable] ?? names.flatMap((n) => folders.map((f) => path.join(f, n))).find(existsSync);
    if (!found) throw new Error(`${names[0]} is not on PATH; set ${variable} to it`);
    return found;
}

export function findChromium() {
    return findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
}

function serve(scratch) {
    const server = createServer(async (request, response) => {
        const name = path.posix.normalize(
            decodeURIComponent(new URL(request.url, "http://localhost").pathname),
        );
        const file = name.startsWith("/scratch/")
            ? path.join(scratch, name.slice(9))
            : path.join(repository, name);
        const body = name === "/" ? "<!doctype html>" : await readFile(file).catch(() => null);
        const type = name === "/" ? "text/html" : CONTENT_TYPES[path.extname(name)];
        response
            .writeHead(body ? 200 : 404, { "content-type": type ?? "application/octet-stream" })
            .end(body);
    });
    return new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(server)));
}

/**
 * Starts the browser on an empty page. The repository is at "/" and the folder `scratch` at "/scratch/".
 * `errors` collects uncaught exceptions and what the page logs as errors. Call `close` when done.
 */
export async function openBrowser(viewport = { width: 320, height: 240 }, graphics = SOFTWARE_WEBGL) {
    const scratch = mkdtempSync(path.join(tmpdir(), "meshkiln-web-"));
    const server = await serve(scratch);
    const browser = await chromium.launch({
        executablePath: findChromium(),
        args: [...graphics, ...CHROMIUM_FLAGS],
    });
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(60000); // software rendering on a busy machine
    const origin = `http://127.0.0.1:${server.address().port}`;
    await page.goto(origin);

    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
        const isError =
            message.type() === "error" ||
            /GL_INVALID|INVALID_(OPERATION|VALUE|ENUM)|While (validating|calling)|parsing WGSL/.test(
                message.text(),
            );
        if (isError && !message.location().url.endsWith("favicon.ico")) errors.push(message.text());
    });
    const close = async () => {
        await browser.close();
        server.close();
        rmSync(scratch, { recursive: true });
    };
    return { page, origin, scratch, errors, close };
}
