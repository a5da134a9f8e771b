// The panel beside the stage.

import { optionNamed } from "../options.js";
import { commandOf, saveBake, saveProject } from "../project.js";
import { bonesOf } from "../roles.js";
import { Budget } from "./budget.jsx";
import { ClipList } from "./clips.jsx";
import { Chooser, Fold, Menu } from "./fields.jsx";
import { FileList } from "./files.jsx";
import { PartSheet } from "./part.jsx";
import { Frames, Game, Placing } from "./shaping.jsx";
import { openSheet, useOpenSheet } from "./sheets.jsx";
import { OptionTable } from "./table.jsx";
import { Warnings } from "./warnings.jsx";

/** @import { Props } from "./fields.jsx" */

/** @type {Record<string, string>} */
const ENGINES = {
    generic: "Any engine",
    three: "three.js",
    babylon: "Babylon.js",
    unity: "Unity",
    unreal: "Unreal",
    godot: "Godot",
    cocos: "Cocos Creator",
};

/**
 * The style sheet shows the settings or the preview's own panel, by which tab is checked.
 * @param {Props} props
 */
export function Header({ studio }) {
    return (
        <>
            <div class="tabs" role="radiogroup" aria-label="Panel">
                <label>
                    <input type="radio" name="tab" value="bake" defaultChecked />
                    Bake
                </label>
                <label>
                    <input type="radio" name="tab" value="inspect" />
                    Inspect
                </label>
            </div>
            <button id="undo" class="link" disabled={!studio.earlier.length} onClick={() => studio.undo()}>
                Undo
            </button>
            <button id="start-over" class="link" onClick={() => studio.startOver()}>
                Start over
            </button>
        </>
    );
}

/** @param {Props} props */
function Project({ studio }) {
    const command = studio.baked && studio.isCurrent ? commandOf(studio.baked) : "";
    return (
        <Fold id="project" title="Command and project file">
            <p class="advice">In the folder of these files, this command writes the same bytes.</p>
            <textarea
                id="command"
                aria-label="Command"
                readOnly
                rows={4}
                value={command}
                onFocus={(event) => event.currentTarget.select()}
            />
            <div class="buttons">
                <button id="save-project" onClick={() => studio.save(saveProject(studio.work, false))}>
                    Save project
                </button>
                <button id="save-all" onClick={() => studio.save(saveProject(studio.work, true))}>
                    Save with its files
                </button>
                <Chooser studio={studio}>Open…</Chooser>
            </div>
        </Fold>
    );
}

/** @param {Props} props */
export function Settings({ studio }) {
    const sheet = useOpenSheet();
    const bones = studio.surveyed ? bonesOf(studio.surveyed.info) : [];
    const part = studio.work.parts.find(
        ({ file, role }) => file === sheet?.part && ["wear", "attach", "clips-from"].includes(role),
    );
    return (
        <>
            {part && <PartSheet studio={studio} part={part} bones={bones} />}
            {sheet?.search !== undefined && (
                <OptionTable key={sheet.search} studio={studio} search={sheet.search} />
            )}
            <div class="sections">
                <FileList studio={studio} bones={bones} />
                <ClipList studio={studio} />
                <Budget studio={studio} />
                <Warnings studio={studio} />
                <Frames studio={studio} />
                <Placing studio={studio} />
                <Game studio={studio} bones={bones} />
                <Project studio={studio} />
                <button id="all-options" class="link" onClick={() => openSheet({ search: "" })}>
                    All options…
                </button>
            </div>
        </>
    );
}

/** @param {Props} props */
export function Footer({ studio }) {
    const { baked, work } = studio;
    /** @type {[string, string][]} */
    const engines = (optionNamed("target").choices ?? []).map((target) => [
        target,
        ENGINES[target] ?? target,
    ]);
    return (
        <>
            <Menu
                name="target"
                label="Engine"
                value={work.options.target ?? "generic"}
                choices={engines}
                onPick={(target) => studio.setOptions({ target })}
            />
            <button
                id="download"
                class="main"
                disabled={!studio.isCurrent}
                onClick={() => baked && studio.save(saveBake(baked))}
            >
                Download
            </button>
        </>
    );
}
