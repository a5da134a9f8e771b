// build.js PACKAGE CHARACTER PAGE: writes the studio as one page. PACKAGE is the folder of the built npm package,
// which supplies the program and, through it, the option table. CHARACTER is what make_character wrote.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { zipSync } from "fflate";

const MOST_BYTES = 5e6;

const [built, character, page] = process.argv.slice(2).map((name) => path.resolve(name));
const source = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} file */
function read(file) {
    return fs.readFileSync(path.resolve(source, file), "utf8");
}

/** @type {import("esbuild").Plugin} Defines the module that engines/web/core.d.ts declares. */
const decodingCore = {
    name: "decoding core",
    setup({ onResolve, onLoad }) {
        const glsl = (/** @type {string} */ name) => read(`engines/core/${name}.glsl`);
        const core = { texel: glsl("texel"), decoder: glsl("effects") + glsl("meshkiln") };
        onResolve({ filter: /\/core\.js$/ }, () => ({ path: "core", namespace: "core" }));
        onLoad({ filter: /^core$/ }, () => ({
            contents: `export const CORE_GLSL = ${JSON.stringify(core)};`,
        }));
    },
};

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(entry, options = {}) {
    const entryPoints = [path.resolve(source, entry)];
    const { outputFiles } = await build({
        entryPoints,
        bundle: true,
        minify: true,
        ...options,
        write: false,
    });
    return outputFiles[0].text;
}

/** The last column of the manual's tables, by code. */
function remedies() {
    const rows = [...read("docs/warnings.md").matchAll(/^\| `([a-z]+-[a-z-]+)` \|.*\| (.*) \|$/gm)];
    let last = "";
    const texts = rows.map(([, code, remedy]) => {
        last = remedy === "the same" ? last : remedy.replace(/\[(.*?)\]\(.*?\)/g, "$1").replaceAll("`", "");
        return [code, last === "none" ? "" : last];
    });
    return Object.fromEntries(texts);
}

async function script() {
    /** @type {typeof import("../npm/index.js")} */
    const { run } = await import(pathToFileURL(path.join(built, "index.node.js")).href);
    const schema = JSON.parse((await run(["help", "--schema"])).stdout).definitions.bake.properties;
    /** @type {typeof BUILT} */
    const constants = {
        version: JSON.parse(read(path.join(built, "package.json"))).version,
        schema,
        remedies: remedies(),
        workers: {
            program: await bundle(path.join(built, "worker.js")),
            archive: await bundle("studio/archive.worker.js"),
        },
    };
    return bundle("studio/main.jsx", {
        format: "esm",
        plugins: [decodingCore],
        define: { BUILT: JSON.stringify(constants) },
    });
}

/** @param {string} folder */
function filesIn(folder) {
    return Object.fromEntries(
        fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name))]),
    );
}

function zip() {
    const licences = {
        "meshkiln.txt": Buffer.from(read("LICENSE")),
        "preact.txt": Buffer.from(read("node_modules/preact/LICENSE")),
        "fflate.txt": Buffer.from(read("node_modules/fflate/LICENSE")),
        ...filesIn(path.join(built, "licenses")),
    };
    const program = { "memory.wasm": fs.readFileSync(path.join(built, "wasm/memory.wasm")) };
    // A fixed date keeps the page the same from build to build.
    return zipSync(
        { program, character: filesIn(character), licences },
        { level: 9, mtime: new Date(2000, 0) },
    );
}

/** @type {Record<string, string>} */
const fields = {
    STYLE: await bundle("studio/style.css"),
    STAGE: read("preview/stage.html"),
    PANEL: read("preview/panel.html"),
    BUNDLE: Buffer.from(zip()).toString("base64"),
    SCRIPT: await script(),
};
const html = Buffer.from(read("studio/page.html").replace(/__([A-Z]+)__/g, (_, name) => fields[name]));
if (html.length > MOST_BYTES) {
    throw new Error(`the studio has ${html.length} bytes, and may have ${MOST_BYTES}`);
}
fs.mkdirSync(path.dirname(page), { recursive: true });
fs.writeFileSync(page, html);
console.log(`Open this page in a browser: ${page} (${(html.length / 1e6).toFixed(1)} MB)`);
