// The files, and the part that each plays.

import { kindOf, nameOf } from "../paths.js";
import { firstGrip } from "../roles.js";
import { withRole, workOf } from "../work.js";
import { Chooser, Menu, Name } from "./fields.jsx";
import { openSheet } from "./sheets.jsx";

/** @import { Part, Role } from "../types.js" */
/** @typedef {import("./fields.jsx").Props & { bones: string[] }} Props */

/** @type {[Role, string][]} */
const ROLES = [
    ["model", "Model"],
    ["wear", "Garment"],
    ["attach", "Prop"],
    ["clips-from", "Clips"],
    ["scene", "Scenery"],
    ["cache", "Cache"],
    ["unused", "Not used"],
];
/** @type {Partial<Record<Role, string>>} */
const SHEETS = { wear: "Bones", "clips-from": "Bones", attach: "Grip" };
/** With more files than this, those that are not used are folded away. */
const MOST_LISTED = 6;

/** @param {Props & { part: Part }} props */
function FileRow({ studio, bones, part }) {
    const isCache = kindOf(part.file) === "cache";
    const fits = (/** @type {Role} */ role) =>
        part.role === "model"
            ? role === "model"
            : role === "unused" || (role === "cache") === isCache || role === part.role;
    const pick = (/** @type {string} */ role) =>
        studio.change(
            withRole(
                studio.work,
                part,
                /** @type {Role} */ (role),
                role === "attach" ? firstGrip(bones) : {},
            ),
        );
    const sheet = SHEETS[part.role];
    return (
        <li class={part.role} data-file={part.file}>
            <Name text={nameOf(part.file) || part.file} />
            {sheet && (
                <button
                    class="link"
                    aria-label={`${sheet} of ${part.file}`}
                    onClick={() => openSheet({ part: part.file })}
                >
                    {sheet}
                </button>
            )}
            <Menu
                name="role"
                label={`Use of ${part.file}`}
                value={part.role}
                choices={ROLES.filter(([role]) => fits(role))}
                onPick={pick}
            />
        </li>
    );
}

/** @param {Props} props */
function ProjectMenu({ studio }) {
    const bakes = studio.projectBakes;
    /** @type {[string, string][]} */
    const choices = bakes.map((bake, index) => [String(index), String(bake.name ?? bake.model)]);
    const pick = (/** @type {string} */ index) =>
        index && studio.change(workOf(bakes[Number(index)], studio.work.files));
    return (
        <label class="field">
            <span>The project has {bakes.length} bakes</span>
            <Menu name="bake" value="" choices={[["", "Open…"], ...choices]} onPick={pick} />
        </label>
    );
}

/** @param {Props} props */
export function FileList({ studio, bones }) {
    const { parts } = studio.work;
    const folded = parts.length > MOST_LISTED ? parts.filter((part) => part.role === "unused") : [];
    const list = (/** @type {Part[]} */ some) => (
        <ul>
            {some.map((part) => (
                <FileRow key={part.file} {...{ studio, bones, part }} />
            ))}
        </ul>
    );
    return (
        <section id="files">
            <div class="bar">
                <h2>Files</h2>
                <Chooser studio={studio} look="link">
                    Add files
                </Chooser>
                <Chooser studio={studio} look="link" folder>
                    Add a folder
                </Chooser>
            </div>
            {studio.projectBakes.length > 1 && <ProjectMenu studio={studio} bones={bones} />}
            {list(parts.filter((part) => !folded.includes(part)))}
            {folded.length > 0 && (
                <details>
                    <summary>{folded.length} not used</summary>
                    {list(folded)}
                </details>
            )}
        </section>
    );
}
