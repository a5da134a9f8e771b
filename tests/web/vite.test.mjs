// The first example of docs/web.md, word for word, in a new Vite project.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { build, createServer, preview } from "vite";
import { meshkiln, openBrowser, repository } from "./support/browser.mjs";
import { writeFigure } from "./support/figure.mjs";
import { countDifferences, countPixels, decodePicture } from "./support/pictures.mjs";

const { page, scratch, errors, close } = await openBrowser({ width: 160, height: 120 });
after(close);

const manual = readFileSync(path.join(repository, "docs/web.md"), "utf8");
process.chdir(scratch);
symlinkSync(path.join(repository, "node_modules"), "node_modules");
const bake = manual.match(/^ {4}meshkiln (bake [^#\n]*\S)\s*(#|$)/m)[1].split(/ +/);
meshkiln(
    "convert",
    writeFigure("figure.gltf", { rename: (name) => name.replace("Sway", "Run") }),
    "-o",
    bake[1],
);
meshkiln(...bake);
mkdirSync("src", { recursive: true });
writeFileSync("src/main.js", manual.match(/```js\n(.*?)```/s)[1]);
writeFileSync(
    "index.html",
    '<!doctype html><body style="margin: 0"><script type="module" src="/src/main.js"></script>',
);

const LOOPBACK = { host: "127.0.0.1", port: 0 };
const config = { root: scratch, cacheDir: "cache", logLevel: "error", server: LOOPBACK, preview: LOOPBACK };

/** Returns how many workers the page started. */
async function assertPlays(server, name) {
    let workers = 0;
    page.on("worker", () => workers++);
    await page.goto(server.resolvedUrls.local[0]);
    await page.waitForFunction(() => document.querySelector("canvas"));
    const pictures = [];
    for (const shot of [0, 1]) {
        await page.evaluate(
            () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
        );
        pictures.push(await decodePicture(await page.screenshot(), `vite ${name} ${shot}`));
    }
    await page.goto("about:blank");
    assert.ok(countPixels(pictures[0], (red, green, blue) => red + green + blue > 90) > 300);
    assert.ok(countDifferences(...pictures) > 20);
    return workers;
}

test("it plays in the development server, and decodes its textures in workers", async (context) => {
    const server = await (await createServer(config)).listen();
    context.after(() => server.close());
    assert.ok((await assertPlays(server, "serve")) > 0);
    assert.deepEqual(errors.splice(0), []);
});

test("the built site has no preview, and plays even where workers are forbidden", async (context) => {
    await build(config);
    const shipped = ["dist", "dist/assets"].flatMap((folder) => readdirSync(folder));
    assert.deepEqual(
        shipped.filter((name) => /\.(html|md|ts)$/.test(name)),
        ["index.html"],
    );
    const headers = { "Content-Security-Policy": "worker-src 'none'" };
    const server = await preview({ ...config, preview: { ...LOOPBACK, headers } });
    context.after(() => server.close());
    await assertPlays(server, "build");
    assert.deepEqual(
        errors.filter((error) => !error.includes("Content Security Policy")),
        [],
    );
});
