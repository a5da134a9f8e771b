// The manifest of a bake (NAME.bake.json), as far as playback needs it.

/**
 * @typedef {{translation: number[], rotation?: number[], scale?: number[]}} Track
 * @typedef {{mesh: string, triangles: number, error: number}} Lod
 * @typedef {{name: string, mesh: string, parts?: number[], lods?: Lod[]}} Variant
 * @typedef {{precision: string, scale: number[], bias: number[], pages: string[][]}} TextureEntry
 *
 * @typedef {object} Clip
 * @property {string} name
 * @property {number} first_frame
 * @property {number} frame_count
 * @property {number} duration
 * @property {boolean} loop
 * @property {{frame: number, time: number}[]} steps
 * @property {{min: number[], max: number[]}} bounds
 * @property {number} [max_error]
 * @property {number} [normal_error]
 * @property {Track} [root_motion]
 * @property {Track[]} [sockets]
 *
 * @typedef {object} Manifest
 * @property {string} format
 * @property {number} version
 * @property {string[]} requires
 * @property {string} mode
 * @property {string} target
 * @property {{from_gltf: number[][], flip_v: boolean}} space
 * @property {string} mesh
 * @property {number} lookup_uv
 * @property {number} slots
 * @property {number} width
 * @property {number} rows_per_frame
 * @property {number} frames_per_page
 * @property {Record<string, TextureEntry>} textures
 * @property {Clip[]} clips
 * @property {number} texture_bytes
 * @property {number} [error_budget]
 * @property {Record<string, any>} [bones]
 * @property {Record<string, any>} [effects]
 * @property {string[]} [sockets]
 * @property {string[]} [tinted]
 * @property {Lod[]} [lods]
 * @property {{name: string, slots: number[][]}[]} [parts]
 * @property {Variant[]} [variants]
 */

const KNOWN_REQUIREMENTS = ["bones", "root-motion", "remesh", "sprite", "color", "visibility"];

/**
 * @param {Uint8Array} bytes
 * @returns {Manifest}
 */
export function readManifest(bytes) {
    /** @type {Manifest} */
    const manifest = JSON.parse(new TextDecoder().decode(bytes));
    if (manifest?.format !== "meshkiln-bake") throw new Error("this is not the manifest of a meshkiln bake");
    if (manifest.version > 1) {
        throw new Error(`the bake is of version ${manifest.version}; this player reads 1`);
    }
    const unknown = manifest.requires.find((word) => !KNOWN_REQUIREMENTS.includes(word));
    if (unknown) throw new Error(`the bake requires "${unknown}", which this player does not know`);
    return manifest;
}

/**
 * The outfits of a bake, of which there is always one, with the mesh and error of each level of detail.
 * @param {Manifest} manifest
 */
export function variantsOf(manifest) {
    /** @type {Variant[]} */
    const variants = manifest.variants?.length
        ? manifest.variants
        : [{ name: "default", mesh: manifest.mesh, lods: manifest.lods }];
    return variants.map(({ name, mesh, parts, lods = [] }) => ({
        name,
        parts,
        levels: [{ mesh, error: 0 }, ...lods],
    }));
}

/**
 * Finds a clip, socket or variant by name or index, and lists the choices if there is none.
 * @param {string} kind
 * @param {readonly string[]} names
 * @param {string | number} wanted
 */
export function indexIn(kind, names, wanted) {
    const index = typeof wanted === "number" ? wanted : names.indexOf(wanted);
    if (index in names) return index;
    throw new RangeError(`no ${kind} ${JSON.stringify(wanted)}; the bake has ${JSON.stringify(names)}`);
}
