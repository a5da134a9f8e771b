// assemble.js BUILD VERSION LICENCES: fills BUILD/package with the npm package. The program that was just built
// supplies the types of its options, and the players, which are thus the very modules that a bake's kit has.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** @typedef {{ [key: string]: any }} Schema */

const [build, version, licences] = process.argv.slice(2);
const source = fileURLToPath(new URL("../..", import.meta.url));
const folder = path.join(build, "package");

/** @type {(from: string, to: string) => void} */
function copy(from, to) {
    fs.cpSync(path.resolve(source, from), path.join(folder, to), { recursive: true, dereference: true });
}

/** @type {(name: string, contents: string | Uint8Array) => void} */
function write(name, contents) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), contents);
}

/** @type {(schema: Schema, indent: string) => string} */
function objectType({ properties, required = [] }, indent) {
    const inner = `${indent}    `;
    const lines = Object.entries(properties).map(([key, property]) => {
        const comment = property.description
            ? `${inner}/** ${property.description.replaceAll("*/", "*\\/")} */\n`
            : "";
        return `${comment}${inner}"${key}"${required.includes(key) ? "" : "?"}: ${typeOf(property, inner)};\n`;
    });
    return `{\n${lines.join("")}${indent}}`;
}

/** @type {(schema: Schema, indent: string) => string} */
function typeOf(schema, indent) {
    /** @type {(type: string) => string} */
    const named = (type) => {
        if (type === "object") return objectType(schema, indent);
        if (type === "array") return `readonly (${typeOf(schema.items, indent)})[]`;
        return type === "integer" ? "number" : type;
    };
    const choices =
        schema.enum?.map(JSON.stringify) ??
        schema.anyOf?.map((/** @type {Schema} */ choice) => typeOf(choice, indent)) ??
        [schema.type].flat().map(named);
    return choices.join(" | ");
}

fs.rmSync(folder, { recursive: true, force: true });
copy("npm", ".");
for (const name of ["tsconfig.json", "wasm"]) fs.rmSync(path.join(folder, name), { recursive: true });
for (const name of ["README.md", "LICENSE", "docs"]) copy(name, name);
copy(licences, "licenses");
copy("/usr/share/common-licenses/Apache-2.0", "licenses/Apache-2.0");
copy("/usr/share/doc/emscripten/copyright", "licenses/emscripten.txt");
for (const name of ["meshkiln.js", "meshkiln.worker.js", "meshkiln.wasm", "memory.mjs", "memory.wasm"]) {
    copy(path.join(build, name), `wasm/${name}`);
}
write("wasm/package.json", '{ "type": "commonjs" }\n');
const { name, ...manifest } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
write("package.json", `${JSON.stringify({ name, version, ...manifest }, null, 2)}\n`);

/** @type {typeof import("../../npm/index.js")} */
const { bake, run } = await import(pathToFileURL(path.join(folder, "index.node.js")).href);
const schema = JSON.parse((await run(["help", "--schema"])).stdout).definitions.bake;
write("options.d.ts", `export interface BakeOptions ${objectType({ ...schema, required: ["model"] }, "")}\n`);

for (const target of /** @type {const} */ (["three", "babylon"])) {
    const triangle = { "crowd.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" };
    const { files } = await bake(triangle, { model: "crowd.obj", target });
    for (const [name, bytes] of Object.entries(files)) {
        if (name.startsWith(`crowd.${target}`)) write(`players/${name}`, bytes);
    }
}
