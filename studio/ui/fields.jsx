// Controls for options, and the other small pieces that the sections share.

import { useState } from "preact/hooks";
import { chosenOf } from "../intake.js";
import { listOf, optionNamed } from "../options.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Options } from "../types.js" */
/** @typedef {{ studio: import("../studio.js").Studio }} Props */
/** @typedef {{ options: Options, onChange: (changes: Options) => void }} Edited */
/** @typedef {{ label?: string, hint?: string, choices?: [string, string][], explained?: boolean }} Wording */

/** @param {string} text */
export function capitalised(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {{ text: string }} props from a user's file */
export function Name({ text }) {
    return <span class="name">{text || "(unnamed)"}</span>;
}

/** @param {{ id: string, title: string, note?: string, children: ComponentChildren }} props */
export function Fold({ id, title, note, children }) {
    return (
        <details id={id} class="fold">
            <summary>
                {title} <small>{note}</small>
            </summary>
            {children}
        </details>
    );
}

/** @param {Props & { folder?: boolean, look?: string, children: ComponentChildren }} props */
export function Chooser({ studio, folder, look = "", children }) {
    const onChange = (/** @type {{ currentTarget: HTMLInputElement }} */ { currentTarget: input }) => {
        if (input.files?.length) studio.add(chosenOf(input.files));
        input.value = "";
    };
    return (
        <label class={`button ${look}`}>
            {children}
            <input type="file" multiple onChange={onChange} {...(folder && { webkitdirectory: true })} />
        </label>
    );
}

/**
 * Text takes effect on Enter or on leaving the field. An option that repeats has a line for each value.
 * @param {Edited & { name: string, hint?: string }} props
 */
function Text({ name, hint, options, onChange }) {
    const { repeats, valueName } = optionNamed(name);
    const [draft, setDraft] = useState(/** @type {string | undefined} */ (undefined));
    const value = draft ?? listOf(options[name]).join(repeats ? "\n" : ",");
    const Input = repeats ? "textarea" : "input";
    const commit = () => {
        const lines = value.split("\n").flatMap((line) => line.trim() || []);
        if (draft !== undefined) onChange({ [name]: repeats ? lines : lines[0] });
        setDraft(undefined);
    };
    return (
        <Input
            name={name}
            value={value}
            rows={value.split("\n").length}
            placeholder={hint ?? valueName}
            spellcheck={false}
            autocomplete="off"
            onInput={(/** @type {any} */ event) => setDraft(event.currentTarget.value)}
            onChange={commit}
        />
    );
}

/**
 * A menu. A value that is none of its choices is shown as one more.
 * @param {object} props
 * @param {string} props.name
 * @param {string} props.value
 * @param {[value: string, label: string][]} props.choices
 * @param {(value: string) => void} props.onPick
 * @param {string} [props.label] where none stands beside it
 */
export function Menu({ name, value, choices, onPick, label }) {
    const all = choices.some(([each]) => each === value) ? choices : [...choices, [value, value]];
    return (
        <select
            name={name}
            aria-label={label}
            value={value}
            onChange={(event) => onPick(event.currentTarget.value)}
        >
            {all.map(([each, text]) => (
                <option value={each}>{text}</option>
            ))}
        </select>
    );
}

/**
 * The control that suits an option's type.
 * @param {Edited & Wording & { name: string }} props
 */
export function Field({ name, label = name, hint, choices, explained, options, onChange }) {
    const option = optionNamed(name);
    const set = (/** @type {unknown} */ value) => onChange({ [name]: value });
    const menu =
        choices ??
        (option.choices &&
            ["", ...option.choices].map(
                (each) => /** @type {[string, string]} */ ([each, each || "default"]),
            ));
    return (
        <label class="field" title={explained ? undefined : option.help}>
            <span>{label}</span>
            {option.isSwitch ? (
                <input
                    name={name}
                    type="checkbox"
                    checked={options[name] === true}
                    onChange={(event) => set(event.currentTarget.checked)}
                />
            ) : menu ? (
                <Menu name={name} value={String(options[name] ?? "")} choices={menu} onPick={set} />
            ) : (
                <Text name={name} hint={hint} options={options} onChange={onChange} />
            )}
            {explained && <small>{capitalised(option.help)}</small>}
        </label>
    );
}

/**
 * What a Field needs to edit the work's own options.
 * @param {Props["studio"]} studio
 * @returns {Edited}
 */
export function editing(studio) {
    return { options: studio.work.options, onChange: (changes) => studio.setOptions(changes) };
}
