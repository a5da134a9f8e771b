// The options that artists reach for most, in their own words.

import { listOf } from "../options.js";
import { editing, Field, Fold, Menu, Name } from "./fields.jsx";

/** @import { Props } from "./fields.jsx" */

/** @type {[string, string][]} */
const TURNS = [
    ["", "As it is"],
    ["0,90,0", "A quarter left"],
    ["0,-90,0", "A quarter right"],
    ["0,180,0", "Half round"],
    ["-90,0,0", "Stand up (Z was up)"],
];
/** @type {[string, string][]} */
const PIVOTS = [
    ["", "As it is"],
    ["base", "At its base"],
    ["centre", "At its centre"],
];
/** @type {[string, string][]} */
const LEVELS = [
    ["", "None"],
    ["1", "1"],
    ["2", "2"],
    ["3", "3"],
    ["4", "4"],
];

/**
 * Says beside a folded title that something inside it is set.
 * @type {(studio: Props["studio"], keys: string[]) => string}
 */
function noteOf({ work }, keys) {
    const count = keys.filter((key) => key in work.options).length;
    return count ? `${count} set` : "";
}

/** @param {Props} props */
export function Frames({ studio }) {
    return (
        <Fold id="frames" title="Frames" note={noteOf(studio, ["start", "end", "skip"])}>
            <Field name="start" label="First frame" hint="the clip's first" {...editing(studio)} />
            <Field name="end" label="Last frame" hint="the clip's last" {...editing(studio)} />
            <Field name="skip" label="Skip between frames" hint="as the budget allows" {...editing(studio)} />
        </Fold>
    );
}

/** @param {Props} props */
export function Placing({ studio }) {
    const bounds = studio.surveyed?.info.bounds;
    const height = bounds ? `${Number((bounds.max[1] - bounds.min[1]).toPrecision(3))}m` : undefined;
    return (
        <Fold
            id="placing"
            title="Size and facing"
            note={noteOf(studio, ["height", "scale", "rotate", "face-front", "origin"])}
        >
            <Field name="height" label="Height" hint={height} {...editing(studio)} />
            <Field name="scale" label="Or scale by" hint="1" {...editing(studio)} />
            <Field name="rotate" label="Turn" choices={TURNS} {...editing(studio)} />
            <Field name="face-front" label="Face the front" {...editing(studio)} />
            <Field name="origin" label="Pivot" choices={PIVOTS} {...editing(studio)} />
        </Fold>
    );
}

/** @param {Props & { bones: string[] }} props */
export function Game({ studio, bones }) {
    const sockets = listOf(studio.work.options.socket).map(String);
    /** @type {[string, string][]} */
    const free = bones.filter((name) => name && !sockets.includes(name)).map((name) => [name, name]);
    const set = (/** @type {string[]} */ socket) => studio.setOptions({ socket });
    return (
        <Fold
            id="game"
            title="LODs, sockets and root motion"
            note={noteOf(studio, ["lods", "root-motion", "socket"])}
        >
            <Field name="lods" label="Simpler meshes (LODs)" choices={LEVELS} {...editing(studio)} />
            <Field name="root-motion" label="Root motion" {...editing(studio)} />
            <label class="field">
                <span>Sockets, for props</span>
                <Menu
                    name="socket"
                    value=""
                    choices={[["", "Add a bone…"], ...free]}
                    onPick={(name) => set([...sockets, name])}
                />
            </label>
            <div class="buttons">
                {sockets.map((name) => (
                    <button
                        key={name}
                        aria-label={`Remove the socket ${name}`}
                        onClick={() => set(sockets.filter((each) => each !== name))}
                    >
                        <Name text={name} /> ×
                    </button>
                ))}
            </div>
        </Fold>
    );
}
