// The studio's state. Changing the work bakes it again; the last bake stays on the stage until there is another.

import { messageOf } from "../preview/dom.js";
import { characterWork, withFiles } from "./arrival.js";
import { readChosen } from "./intake.js";
import { bake, checkProject, loadOptionsOf, survey } from "./program.js";
import { findProject, readProject } from "./project.js";
import { sourceOf } from "./source.js";
import { loadBaked, loadSource, Viewer } from "./viewer.js";
import { bakeOf, modelOf, NO_WORK, withClipsFollowed, withOptions, workOf } from "./work.js";

/** @import { Control, Progress } from "../npm/index.js" */
/** @import { Baked, Files, Info, Options, Work } from "./types.js" */
/** @import { Loaded } from "./viewer.js" */
/** @typedef {{ progress: Progress, stop: AbortController }} Task */

/** Changes that follow each other this closely make one bake. */
const SETTLING_MILLISECONDS = 250;

/** @type {(a: Work, b: Work, optionsOf: (work: Work) => Options) => boolean} */
function areAlike(a, b, optionsOf) {
    return a.files === b.files && JSON.stringify(optionsOf(a)) === JSON.stringify(optionsOf(b));
}

/** @type {(a: Work, b: Work) => boolean} */
function shareModel(a, b) {
    return modelOf(a)?.file === modelOf(b)?.file;
}

/** It sends "change" when a field below changes, and "progress" when only a task's progress does. */
export class Studio extends EventTarget {
    work = NO_WORK;
    /** Work that was baked and then changed, oldest first. @type {Work[]} */
    earlier = [];
    /** The last bake that succeeded. @type {Baked | undefined} */
    baked;
    /** The model as it last loaded, with all its clips. @type {{ work: Work, info: Info } | undefined} */
    surveyed;
    /** Why the work has no bake. */
    failure = "";
    /** Messages that did not stop the work, such as those of files that were turned away. @type {string[]} */
    refusals = [];
    /** The source stands beside the bake. */
    compares = false;
    /** Of the project file that was last opened. @type {Options[]} */
    projectBakes = [];
    /** Those that are running, oldest first. @type {Task[]} */
    tasks = [];
    viewer = new Viewer();

    /** The last bake, ready for the stage. @type {Loaded | undefined} */
    #loaded;
    /** Its source, which is loaded when it is first asked for. @type {{ work: Work, loaded?: Loaded } | undefined} */
    #source;
    /** Going back to the last bake brings back its clips and bones. @type {Studio["surveyed"]} */
    #bakedSurvey;
    #baking = new AbortController();
    /** Refused files are tried again with the next, which may be what they lacked. @type {Files} */
    #waiting = new Map();

    get isCurrent() {
        return this.baked?.work === this.work;
    }

    /** @param {Partial<Studio>} fields */
    #set(fields) {
        Object.assign(this, fields);
        this.dispatchEvent(new Event("change"));
    }

    /**
     * Runs something that shows its progress and can be cancelled.
     * @param {string} stage
     * @param {(control: Required<Control>) => Promise<unknown>} run
     * @param {(message: string) => void} onError
     */
    async #attempt(
        stage,
        run,
        onError = (message) => this.#set({ refusals: [message] }),
        stop = new AbortController(),
    ) {
        const task = { progress: { stage, done: 0 }, stop };
        const onProgress = (/** @type {Progress} */ progress) => {
            task.progress = progress;
            this.dispatchEvent(new Event("progress"));
        };
        this.#set({ tasks: [...this.tasks, task] });
        try {
            await run({ signal: stop.signal, onProgress });
        } catch (error) {
            if (!stop.signal.aborted) onError(messageOf(error));
        }
        this.#set({ tasks: this.tasks.filter((each) => each !== task) });
    }

    cancel() {
        for (const { stop } of this.tasks) stop.abort();
        this.#set({ compares: this.compares && Boolean(this.#source?.loaded) });
    }

    /** @param {Work} work */
    change(work) {
        const earlier = this.isCurrent ? [...this.earlier, this.work] : this.earlier;
        this.#take(
            work,
            earlier.filter((each) => each !== work),
        );
    }

    undo() {
        this.#take(this.earlier[this.earlier.length - 1], this.earlier.slice(0, -1));
    }

    /** @type {(work: Work, earlier: Work[]) => void} */
    #take(work, earlier) {
        const last = work === this.baked?.work ? this.#bakedSurvey : this.surveyed;
        this.#set({
            work,
            earlier,
            surveyed: last && shareModel(last.work, work) ? last : undefined,
            failure: "",
        });
        this.#catchUp();
    }

    /** @param {Options} changes */
    setOptions(changes) {
        this.change(withOptions(this.work, changes));
    }

    /** @param {boolean} compares */
    compare(compares) {
        this.#set({ compares });
        this.#show(false);
        if (this.isCurrent) this.#catchUp();
    }

    dismiss() {
        this.#waiting = new Map();
        this.#set({ refusals: [] });
    }

    startOver() {
        this.cancel();
        this.dismiss();
        this.#loaded = this.#source = undefined;
        this.#show(false);
        this.#set({
            work: NO_WORK,
            earlier: [],
            baked: undefined,
            surveyed: undefined,
            failure: "",
            compares: false,
            projectBakes: [],
        });
    }

    tryCharacter() {
        this.dismiss();
        this.#attempt("Unpacking", async () => this.change(await characterWork()));
    }

    /** @param {Promise<import("./intake.js").Chosen[]> | import("./intake.js").Chosen[]} chosen */
    add(chosen) {
        this.#attempt("Reading files", async (control) => {
            const { files, refusals } = await readChosen(await chosen);
            const project = findProject(files);
            if (project) await this.#openProject(project, files, control);
            else if (files.size) refusals.push(...(await this.#addFiles(files, control)));
            else if (!refusals.length) refusals.push("There are no files in that.");
            this.#set({ refusals });
        });
    }

    /**
     * Offers a file to be saved, once it is made.
     * @param {Promise<{ name: string, bytes: Uint8Array }>} made
     */
    save(made) {
        this.#attempt("Packing", async ({ signal }) => {
            const { name, bytes } = await made;
            signal.throwIfAborted();
            const href = URL.createObjectURL(new Blob([/** @type {BlobPart} */ (bytes)]));
            Object.assign(document.createElement("a"), { href, download: name }).click();
            setTimeout(() => URL.revokeObjectURL(href), 60000);
        });
    }

    /** @type {(files: Files, control: Control) => Promise<string[]>} */
    async #addFiles(files, control) {
        const before = this.work;
        const { work, refusals, waiting } = await withFiles(before, files, this.#waiting, control);
        control.signal?.throwIfAborted();
        if (this.work !== before) return this.#addFiles(files, control);
        this.#waiting = waiting;
        if (work !== before) this.change(work);
        return refusals;
    }

    /** @type {(path: string, files: Files, control: Control) => Promise<void>} */
    async #openProject(path, files, control) {
        await checkProject(path, files, control);
        const project = readProject(path, files);
        if (!project.bakes.length) throw new Error(`${path}: the project has no bakes`);
        this.#set({ projectBakes: project.bakes });
        this.change(workOf(project.bakes[0], new Map([...this.work.files, ...project.files])));
    }

    /** Makes whichever of the bake and the source is missing from the stage. */
    #catchUp() {
        this.#baking.abort();
        if (this.isCurrent && (!this.compares || this.#source?.loaded)) return;
        const run = async (/** @type {Required<Control>} */ control) => {
            if (!this.isCurrent) await this.#bake(control);
            if (this.compares) await this.#sampleSource(control);
        };
        const onError = (/** @type {string} */ message) =>
            this.#set(this.isCurrent ? { refusals: [message], compares: false } : { failure: message });
        this.#attempt("Starting", run, onError, (this.#baking = new AbortController()));
    }

    /** @param {Required<Control>} control */
    async #bake(control) {
        await new Promise((resolve) => setTimeout(resolve, SETTLING_MILLISECONDS));
        control.signal.throwIfAborted();
        const before = this.surveyed;
        const isKnown = before && areAlike(before.work, this.work, loadOptionsOf);
        const info = isKnown ? before.info : await survey(this.work, control);
        const keepsChoice = before && before.work.options.clip === this.work.options.clip;
        const work = keepsChoice ? withClipsFollowed(this.work, before.info.clips, info.clips) : this.work;
        this.#set({ work, surveyed: { work, info } });

        const baked = await bake(work, control);
        const loaded = await loadBaked(baked, control).catch((error) => new Error(messageOf(error)));
        control.signal.throwIfAborted();

        const source = sourceOf(baked, info);
        if (!this.#source || !areAlike(this.#source.work, source, bakeOf)) this.#source = { work: source };
        this.#loaded = loaded instanceof Error ? undefined : loaded;
        this.#bakedSurvey = this.surveyed;
        this.#show(!this.baked || !shareModel(this.baked.work, work));
        this.#playNewClip(baked);
        this.#set({ baked });
        if (loaded instanceof Error) {
            throw new Error(`The bake is ready, but cannot be shown: ${loaded.message}`);
        }
    }

    /**
     * Clips that were just added are what the user wants to see.
     * @param {Baked} baked
     */
    #playNewClip({ report }) {
        const known = this.baked?.report.clips.map(({ name }) => name) ?? [];
        const clip = report.clips.findIndex(({ name }) => !known.includes(name));
        if (clip > 0 && this.#loaded) this.viewer.player?.set({ clip });
    }

    /** @param {Required<Control>} control */
    async #sampleSource({ signal, onProgress }) {
        const source = this.#source;
        if (!source || source.loaded) return;
        const report = (/** @type {Progress} */ { done }) =>
            onProgress({ stage: "Sampling the source", done });
        source.loaded = await loadSource(await bake(source.work, { signal, onProgress: report }));
        this.#show(false);
    }

    /** @param {boolean} reframes */
    #show(reframes) {
        const source = this.compares && this.#source?.loaded;
        this.viewer.show(!this.#loaded ? [] : source ? [source, this.#loaded] : [this.#loaded], reframes);
    }
}
