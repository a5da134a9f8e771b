// Joins the meshes of a bake's outfits and levels of detail into one GLB in which equal images, textures and
// materials are one. An engine's loader then decodes, uploads and compiles each once.

import { aligned, joinGlb, splitGlb } from "./glb.js";

/**
 * A copy of some JSON, in which `change` may replace the value of any key.
 * @param {any} json
 * @param {(key: string, value: any) => any} change
 */
const rewritten = (json, change) => JSON.parse(JSON.stringify(json, change));

class GlbMerger {
    /** @type {any} */
    json = { asset: { version: "2.0" }, scene: 0, scenes: [{ nodes: [] }] };
    /** @type {Uint8Array[]} */
    parts = [];
    size = 0;
    /** @type {Map<string, number>} */
    #shared = new Map();
    /** @type {Uint8Array[]} */
    #images = [];

    /**
     * A number that equal images share.
     * @param {Uint8Array} image
     */
    #identify(image) {
        const found = this.#images.findIndex(
            (other) => other.length === image.length && other.every((byte, i) => byte === image[i]),
        );
        return found < 0 ? this.#images.push(image) - 1 : found;
    }

    /**
     * @param {string} list
     * @param {unknown} item
     */
    #append(list, item) {
        return (this.json[list] ??= []).push(item) - 1;
    }

    /**
     * @param {string} list
     * @param {unknown} identity
     * @param {() => unknown} create is called only for the first item with that identity
     */
    #share(list, identity, create = () => identity) {
        const key = list + JSON.stringify(identity);
        if (!this.#shared.has(key)) this.#shared.set(key, this.#append(list, create()));
        return this.#shared.get(key);
    }

    /** @param {Uint8Array} bytes */
    add(bytes) {
        const { json, binary } = splitGlb(bytes);
        const file = this.json.scenes[0].nodes.length;
        const bytesOf = (/** @type {number} */ index) =>
            binary
                .subarray(json.bufferViews[index].byteOffset)
                .subarray(0, json.bufferViews[index].byteLength);
        const view = (/** @type {number} */ index) =>
            this.#share("bufferViews", [file, index], () => {
                const moved = { ...json.bufferViews[index], byteOffset: this.size };
                this.parts.push(bytesOf(index));
                this.size += aligned(moved.byteLength);
                return moved;
            });
        const withViews = (/** @type {unknown} */ item) =>
            rewritten(item, (key, value) => (key === "bufferView" ? view(value) : value));
        const accessor = (/** @type {number} */ index) =>
            this.#share("accessors", [file, index], () => withViews(json.accessors[index]));
        const image = (/** @type {number} */ index) => {
            const { uri, bufferView } = json.images[index];
            const identity = uri ?? this.#identify(bytesOf(bufferView));
            return this.#share("images", identity, () => withViews(json.images[index]));
        };
        const texture = (/** @type {number} */ index) =>
            this.#share(
                "textures",
                rewritten(json.textures[index], (key, value) => {
                    if (key === "sampler") return this.#share("samplers", json.samplers[value]);
                    return key === "source" ? image(value) : value;
                }),
            );
        const material = (/** @type {number} */ index) =>
            this.#share(
                "materials",
                rewritten(json.materials[index], (key, value) =>
                    key.endsWith("Texture") ? { ...value, index: texture(value.index) } : value,
                ),
            );
        const mesh = (/** @type {number} */ index) =>
            rewritten(json.meshes[index], (key, value) => {
                if (key === "material") return material(value);
                if (key === "indices") return accessor(value);
                if (key !== "attributes") return value;
                return Object.fromEntries(Object.entries(value).map(([name, at]) => [name, accessor(at)]));
            });

        // A bake's nodes have no transforms.
        const children = json.nodes
            .filter((/** @type {any} */ node) => "mesh" in node)
            .map((/** @type {any} */ node) =>
                this.#append("nodes", { name: node.name, mesh: this.#append("meshes", mesh(node.mesh)) }),
            );
        this.json.scenes[0].nodes.push(this.#append("nodes", { children }));
        for (const list of ["extensionsUsed", "extensionsRequired"]) {
            for (const name of json[list] ?? []) this.#share(list, name);
        }
    }
}

/**
 * @param {Uint8Array[]} meshes GLB files
 * @returns {Uint8Array} a GLB with one root node for each
 */
export function mergeMeshes(meshes) {
    const merger = new GlbMerger();
    for (const bytes of meshes) merger.add(bytes);
    return joinGlb({ ...merger.json, buffers: [{ byteLength: merger.size }] }, merger.parts, merger.size);
}
