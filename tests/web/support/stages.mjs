// Opens the stages of stage-*.js on the written kits, and compares their pictures.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { openBrowser, repository, SOFTWARE_WEBGPU } from "./browser.mjs";
import { countDifferences, decodePicture } from "./pictures.mjs";

/** Of 160 x 160. Edges that fall differently account for a few; a wrong pose or a missing shadow for hundreds. */
const SAME = 50;
const DIFFERENT = 150;

/** The target that writes each kit. */
export const KITS = { three: "three", "three-webgpu": "three", babylon: "babylon" };

/** The bakes for a target go in the scratch folder of that name. */
export async function openTheatre() {
    const browser = await openBrowser(undefined, SOFTWARE_WEBGPU);
    const { page, scratch, errors } = browser;
    symlinkSync(path.join(repository, "node_modules"), path.join(scratch, "node_modules"));

    /** Bundles the module that came with a bake, as a user's bundler would. */
    const bundle = (kit, bake, engine = kit === "three-webgpu" ? "three/webgpu" : "three") =>
        build({
            entryPoints: [path.join(repository, `tests/web/support/stage-${KITS[kit]}.js`)],
            alias: { kit: path.join(scratch, KITS[kit], `${bake}.${kit}.js`), engine },
            absWorkingDir: repository,
            outfile: path.join(scratch, `${kit}.js`),
            bundle: true,
            format: "esm",
        });

    let stages = 0;
    async function openStage(kit, options) {
        const stage = await page.evaluateHandle(
            async (args) => (await import(args.url)).createStage(args.options),
            { url: `/scratch/${kit}.js?${stages++}`, options },
        );
        const call = (method, request) =>
            stage.evaluate((it, args) => it[args.method](args.request), { method, request });
        let shots = 0;
        const show = async (method, request) => {
            const { picture, triangles } = await call(method, request);
            assert.deepEqual(errors.splice(0), []);
            const name = `${kit} ${Object.keys(options)} ${shots++} ${path.basename(request.url)}`;
            return { ...(await decodePicture(Buffer.from(picture, "base64"), name)), triangles };
        };
        /** "NAME?idle" is a crowd of its own, with `shaderTime`; any other query makes a plain one. */
        const urlOf = (name) => `/scratch/${KITS[kit]}/${name.replace(/\?|$/, ".bake.json$&")}`;
        return {
            source: (file, actors, more) => show("showSource", { url: `/scratch/${file}`, actors, ...more }),
            bake: (name, actors, more) => show("showBake", { url: urlOf(name), actors, ...more }),
            change: (name, change) => show("showChange", { url: urlOf(name), change }),
            countMaterials: (name) => call("countMaterials", urlOf(name)),
            dispose: () => call("disposeCrowds"),
        };
    }
    return { ...browser, bundle, openStage };
}

export function assertSame(context, a, b, most = SAME) {
    const count = countDifferences(a, b);
    context.diagnostic(`${count} pixels differ`);
    assert.ok(count <= most, `${count} pixels differ`);
}

export function assertDifferent(a, b) {
    assert.ok(countDifferences(a, b) >= DIFFERENT, `only ${countDifferences(a, b)} pixels differ`);
}
