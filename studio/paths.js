// Paths of the files in memory, and what their names tell.

const KINDS = {
    model: /\.(glb|gltf|vrma?|fbx|x|obj|abc|bvh|usd[acz]?)$/i,
    cache: /\.(pc2|mdd|mcx?)$/i,
    side: /\.(bin|mtl|json|xml|png|jpe?g|webp|tga|bmp|dds|ktx2?|tiff?|exr|gif|psd)$/i,
};

/** @param {string} path */
export function kindOf(path) {
    return Object.entries(KINDS).find(([, pattern]) => pattern.test(path))?.[0] ?? "other";
}

/**
 * With its last slash; empty at the top.
 * @param {string} path
 */
export function folderOf(path) {
    return path.slice(0, path.lastIndexOf("/") + 1);
}

/** @param {string} path */
export function nameOf(path) {
    return path.slice(folderOf(path).length);
}

/** @param {string} path */
export function withoutExtension(path) {
    return path.replace(/\.[^./]*$/, "");
}

/**
 * The deepest folder that holds them all.
 * @param {string[]} paths
 */
export function commonFolder(paths) {
    let folder = folderOf(paths[0] ?? "");
    while (!paths.every((path) => path.startsWith(folder))) folder = folderOf(folder.slice(0, -1));
    return folder;
}

/**
 * @param {string} path
 * @param {string} folder
 * @returns {string}
 */
export function relativeTo(path, folder) {
    if (path.startsWith(folder)) return path.slice(folder.length);
    return `../${relativeTo(path, folderOf(folder.slice(0, -1)))}`;
}

/**
 * @param {import("./types.js").Files} files
 * @param {(path: string) => string} rename
 */
export function renamed(files, rename) {
    return new Map([...files].map(([path, bytes]) => [rename(path), bytes]));
}
