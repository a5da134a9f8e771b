// What new files do to the work: they join it, renew files that it has, or start other work.

import { messageOf } from "../preview/dom.js";
import { bundled } from "./bundled.js";
import { only } from "./options.js";
import { commonFolder, folderOf, kindOf, nameOf, relativeTo, renamed, withoutExtension } from "./paths.js";
import { inspect, survey } from "./program.js";
import { bonesOf, firstGrip, guessRole, pickModel } from "./roles.js";
import { clipKeys, modelOf, names, NO_WORK, withOptions, withRole } from "./work.js";

/** @import { Control } from "../npm/index.js" */
/** @import { Files, Info, Options, Part, Role, Work } from "./types.js" */

const CHARACTER = "character.glb";
/** Options that belong to the game, and not to one model. */
const LASTING = ["target", "max-error"];
/** Fewer numbered OBJ files than this are taken for separate models. */
const SHORTEST_SEQUENCE = 3;

/** @type {(file: string, role: Role, options?: Options) => Part} */
const partOf = (file, role, options = {}) => ({ file, role, options });

/** @type {() => Promise<Work>} */
export async function characterWork() {
    const parts = [partOf(CHARACTER, "model"), partOf("outfit.glb", "wear")];
    return { ...NO_WORK, files: await bundled("character"), parts };
}

/**
 * Where the files go. The first lose their folder, as do any that the work already names without it. Loose side
 * files join the model.
 * @type {(work: Work, files: Files) => Files}
 */
function placed(work, files) {
    const paths = [...files.keys()];
    const folder = commonFolder(paths);
    if (!work.parts.length || paths.some((path) => names(work, relativeTo(path, folder)))) {
        return renamed(files, (path) => relativeTo(path, folder));
    }
    const home = paths.some((path) => kindOf(path) === "model") ? "" : folderOf(modelOf(work)?.file ?? "");
    const namesakeOf = (/** @type {string} */ path) => work.parts.find((part) => nameOf(part.file) === path);
    return renamed(files, (path) => namesakeOf(path)?.file ?? home + path);
}

/**
 * The names of the files that USD layers in text refer to. Those are parts of one model, and no models themselves.
 * @param {Files} files
 */
function referredLayers(files) {
    const layers = [...files].filter(([path]) => /\.usda?$/i.test(path));
    return layers.flatMap(([path, bytes]) => {
        const references = new TextDecoder().decode(bytes).matchAll(/@([^@\n]+\.usd[acz]?)@/gi);
        return [...references].map(([, target]) => nameOf(target)).filter((name) => name !== nameOf(path));
    });
}

/**
 * The models among the files, with a numbered sequence as one. Where there is nothing of any known kind, the first
 * file stands in, for the program to say what it makes of it.
 * @param {Files} files
 */
function modelsAmong(files) {
    const [paths, layers] = [[...files.keys()].sort(), referredLayers(files)];
    const models = paths.filter((path) => kindOf(path) === "model" && !layers.includes(nameOf(path)));
    const patterns = models.map((path) =>
        path.replace(/\d+(?=\.obj$)/i, (digits) => "#".repeat(digits.length)),
    );
    const isSequence = (/** @type {string} */ pattern) =>
        patterns.filter((each) => each === pattern).length >= SHORTEST_SEQUENCE;
    if (paths.every((path) => kindOf(path) === "other")) return paths.slice(0, 1);
    return [...new Set(models.map((path, i) => (isSequence(patterns[i]) ? patterns[i] : path)))];
}

/**
 * @param {string[]} paths
 * @param {Files} files
 * @param {Control} control
 */
async function inspectAll(paths, files, { signal, onProgress }) {
    /** @type {Map<string, Info>} */
    const infos = new Map();
    const refusals = [];
    for (const [index, path] of paths.entries()) {
        onProgress?.({ stage: `Reading ${nameOf(path)}`, done: index / paths.length });
        try {
            infos.set(path, await inspect(path, files, { signal }));
        } catch (error) {
            signal?.throwIfAborted();
            refusals.push(messageOf(error));
        }
    }
    return { infos, refusals };
}

/**
 * Gives each file a part beside the model. A copy in another format of a file that has one is not used.
 * @type {(work: Work, model: Info, infos: Map<string, Info>) => Work}
 */
function withGuesses(work, model, infos) {
    const parts = [...work.parts];
    const stemOf = (/** @type {string} */ path) => withoutExtension(nameOf(path));
    for (const [file, info] of infos) {
        if (parts.some((part) => part.file === file)) continue;
        const isCopy = parts.some((part) => part.role !== "unused" && stemOf(part.file) === stemOf(file));
        const guess = guessRole(info, model);
        const role = isCopy || guess === "model" ? "unused" : guess;
        parts.push(partOf(file, role, role === "attach" ? firstGrip(bonesOf(model)) : {}));
    }
    return { ...work, parts };
}

/**
 * Clips that have no model play on the bundled character, in place of its own.
 * @type {(work: Work, infos: Map<string, Info>, control: Control) => Promise<Work>}
 */
async function onCharacter(work, infos, control) {
    const character = await characterWork();
    const own = await inspect(CHARACTER, character.files, control);
    const files = new Map([...character.files, ...work.files]);
    const lent = withGuesses(
        { ...work, files, parts: [partOf(CHARACTER, "model"), ...work.parts] },
        own,
        infos,
    );
    const { clips } = await survey(lent, control).catch(() => own); // The bake will say why.
    return withOptions(lent, { clip: clipKeys(clips).slice(own.clips.length) });
}

/**
 * The earlier files are no longer used. The bundled character only stood in, so it goes, and its clips stay.
 * @type {(work: Work, file: string, character: Files | undefined) => Work}
 */
function withNewModel(work, file, character) {
    const isOwn = (/** @type {string} */ path) => !character || character.get(path) !== work.files.get(path);
    const earlier = work.parts
        .filter((part) => isOwn(part.file))
        .map((part) => partOf(part.file, character && part.role === "clips-from" ? part.role : "unused"));
    return {
        files: new Map([...work.files].filter(([path]) => isOwn(path))),
        parts: [partOf(file, "model"), ...earlier],
        options: { ...NO_WORK.options, ...only(work.options, (key) => LASTING.includes(key)) },
    };
}

/**
 * Finds the model that the files are for: the work's own, one of them, or the bundled character.
 * @type {(work: Work, infos: Map<string, Info>, control: Control) => Promise<Work>}
 */
async function withModels(work, infos, { signal }) {
    const fresh = new Map([...infos].filter(([file]) => !names(work, file)));
    if (!fresh.size) return work;
    const [current, picked] = [modelOf(work), pickModel(fresh)];
    if (!current && !picked) return onCharacter(work, fresh, { signal });
    const model = current && (await inspect(current.file, work.files, { signal }).catch(() => undefined));
    if (!picked) return model ? withGuesses(work, model, fresh) : work;

    const newcomer = /** @type {Info} */ (fresh.get(picked));
    const { files: character } = await characterWork();
    const standsIn = current && work.files.get(current.file) === character.get(CHARACTER);
    const role = model ? guessRole(newcomer, model) : "model";
    if (model && (standsIn ? role === "attach" : role !== "model")) return withGuesses(work, model, fresh);
    return withGuesses(withNewModel(work, picked, standsIn ? character : undefined), newcomer, fresh);
}

/** @type {(work: Work, paths: string[]) => Work} */
function withCache(work, paths) {
    const file = paths.find((path) => kindOf(path) === "cache");
    if (!file || names(work, file)) return work;
    const part = partOf(file, "unused");
    return withRole({ ...work, parts: [...work.parts, part] }, part, "cache");
}

/**
 * A model that cannot be read is refused, and replaces nothing. If none can, the work stays as it is, and the files
 * wait: side files that come next may be what they lacked, and a model that comes next may need them.
 * @param {Work} work
 * @param {Files} arrived
 * @param {Files} waiting
 * @param {Control} control
 * @returns {Promise<{ work: Work, refusals: string[], waiting: Files }>}
 */
export async function withFiles(work, arrived, waiting, control) {
    const bringsModel = modelsAmong(arrived).length > 0;
    const retried = [...waiting].filter(([path]) => !bringsModel || ["side", "cache"].includes(kindOf(path)));
    const added = new Map([...retried, ...placed(work, arrived)]);
    const models = modelsAmong(added);
    const { infos, refusals } = await inspectAll(models, new Map([...work.files, ...added]), control);
    if (models.length && !infos.size) return { work, refusals, waiting: added };
    for (const path of models) if (!infos.has(path)) added.delete(path);

    const joined = await withModels({ ...work, files: new Map([...work.files, ...added]) }, infos, control);
    if (modelOf(joined)) {
        return { work: withCache(joined, [...added.keys()].sort()), refusals, waiting: new Map() };
    }
    return { work, refusals: ["There is no model among these files. Add it too."], waiting: added };
}
