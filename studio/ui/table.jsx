// Every option, straight from the option table.

import { useState } from "preact/hooks";
import { OPTIONS } from "../options.js";
import { FILE_KEYS } from "../work.js";
import { editing, Field } from "./fields.jsx";
import { Sheet } from "./sheets.jsx";

const GROUPS = { bake: "Baking", load: "Loading", limits: "Limits" };
/** The list of files sets these, and a page has one kind of vector instructions and no folders to write to. */
const LEFT_OUT = [...FILE_KEYS, "instructions", "write-bone-map"];

/** @param {string} key */
export function isInTable(key) {
    return !LEFT_OUT.includes(key) && (OPTIONS.get(key)?.group ?? "") in GROUPS;
}

/** @param {import("./fields.jsx").Props & { search: string }} props */
export function OptionTable({ studio, search: first }) {
    const [search, setSearch] = useState(first);
    const words = search.toLowerCase().split(/[\s-]+/);
    const found = [...OPTIONS.values()].filter(
        ({ key, help }) =>
            isInTable(key) && words.every((word) => `${key} ${help}`.toLowerCase().includes(word)),
    );
    return (
        <Sheet id="table" title="All options">
            <input
                type="search"
                aria-label="Search the options"
                placeholder="Search"
                autofocus
                value={search}
                onInput={(event) => setSearch(event.currentTarget.value)}
            />
            {Object.entries(GROUPS).map(([group, title]) => {
                const rows = found.filter((option) => option.group === group);
                return (
                    rows.length > 0 && (
                        <section key={group}>
                            <h3>{title}</h3>
                            {rows.map(({ key }) => (
                                <Field key={key} name={key} explained {...editing(studio)} />
                            ))}
                        </section>
                    )
                );
            })}
            {!found.length && <p class="advice">No option matches.</p>}
        </Sheet>
    );
}
