// What the kits for three.js and Babylon.js have in common: fetching a bake, and props that follow sockets.

import { stepTable } from "./clock.js";
import { BatchedCrowd } from "./crowd.js";
import { embedImages } from "./glb.js";
import { indexIn, readManifest, variantsOf } from "./manifest.js";
import { mergeMeshes } from "./merge.js";
import { loadTextures } from "./textures.js";
import { playerSource } from "./vertex.js";
import { withWorkers } from "./workers.js";

/** @import { Actor, BakeFiles, LoadOptions, MaterialOptions } from "./types.js" */
/** @typedef {Awaited<ReturnType<typeof fetchBake>>} Bake */

/** The attribute that a kit copies the lookup UV set to, as engines number and drop UV sets in their own ways. */
export const LOOKUP_ATTRIBUTE = "meshkiln_lookup";

/** @param {string} url */
async function fetchFile(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
    return new Uint8Array(await response.arrayBuffer());
}

/**
 * The URLs of a bake's files.
 * @param {string | URL | BakeFiles} source
 * @returns {{manifestUrl: string, urlOf: (path: string) => string}}
 */
function locateBake(source) {
    if (typeof source === "string" || source instanceof URL) {
        const base = new URL(source, globalThis.document?.baseURI ?? globalThis.location?.href);
        return {
            manifestUrl: base.href,
            urlOf: (path) => new URL(path.split("/").map(encodeURIComponent).join("/"), base).href,
        };
    }
    const urlOf = (/** @type {string} */ path) => {
        if (!source.files[path]) throw new Error(`${path} is not among the files of ${source.manifest}`);
        return source.files[path].href;
    };
    return { manifestUrl: urlOf(source.manifest), urlOf };
}

/**
 * @param {string | URL | BakeFiles} source
 * @param {LoadOptions} options
 */
export async function fetchBake(source, { read = fetchFile, shaderTime = false }) {
    const { manifestUrl, urlOf } = locateBake(source);
    const readFile = (/** @type {string} */ path) => read(urlOf(path));
    const manifest = readManifest(await read(manifestUrl));
    const isCanonical = manifest.space.from_gltf.every((row, i) => row[i] === 1);
    if (!isCanonical || !manifest.mesh.endsWith(".glb")) {
        throw new Error(
            `${manifestUrl} was baked for ${manifest.target}; bake it with --target three or --target babylon`,
        );
    }
    const meshPaths = variantsOf(manifest).flatMap((variant) => variant.levels.map((level) => level.mesh));
    const [textures, glb] = await Promise.all([
        withWorkers((decode) => loadTextures(manifest, readFile, decode)),
        Promise.all(meshPaths.map(readFile)).then((meshes) => embedImages(mergeMeshes(meshes), readFile)),
    ]);
    const steps = shaderTime && stepTable(manifest.clips);
    if (steps) textures.arrays.push(steps);
    // The root nodes of `glb` are in the order of a crowd's batches.
    return { manifest, textures, shaderTime, glb, glsl: playerSource(manifest, textures) };
}

/**
 * @param {import("./manifest.js").Manifest} manifest
 * @param {{name: string}} material
 * @param {MaterialOptions} options
 */
export function isTinted({ tinted: names }, { name }, { tinted }) {
    return tinted ?? (!names || names.includes(name));
}

/** @template Prop */
export class CrowdWithProps extends BatchedCrowd {
    /** @type {Map<Prop, {actor: Actor, socket: number}>} */
    props = new Map();

    /**
     * @param {Prop} prop
     * @param {Actor} actor
     * @param {string | number} socket
     */
    attach(prop, actor, socket) {
        this.props.set(prop, { actor, socket: indexIn("socket", this.sockets, socket) });
    }

    /** @param {Prop} prop */
    detach(prop) {
        this.props.delete(prop);
    }

    /** @param {Actor} actor */
    remove(actor) {
        for (const [prop, holder] of this.props) if (holder.actor === actor) this.detach(prop);
        super.remove(actor);
    }
}
