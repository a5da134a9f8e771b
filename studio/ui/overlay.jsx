// What floats over the stage: progress, trouble, and the switch for the source.

import { useEffect, useReducer } from "preact/hooks";
import { remedyFor } from "../remedies.js";
import { capitalised } from "./fields.jsx";
import { openSheet } from "./sheets.jsx";
import { Actions, Prose } from "./warnings.jsx";

/** @import { Props } from "./fields.jsx" */

/** @param {Props} props */
function Progress({ studio }) {
    const [, redraw] = useReducer((count) => count + 1, 0);
    useEffect(() => {
        studio.addEventListener("progress", redraw);
        return () => studio.removeEventListener("progress", redraw);
    }, [studio]);
    const { stage, done } = studio.tasks[studio.tasks.length - 1]?.progress ?? { stage: "", done: 0 };
    return (
        <div id="progress" class="notice">
            <span>{capitalised(stage)}…</span>
            <progress value={done} aria-label="Progress" />
            <button onClick={() => studio.cancel()}>Cancel</button>
        </div>
    );
}

/**
 * The work has no bake, because that failed or was cancelled.
 * @param {Props} props
 */
function Unbaked({ studio }) {
    const { failure, work, baked } = studio;
    const unpaired =
        failure.includes("--bone-map") && work.parts.find(({ file }) => failure.startsWith(file));
    return (
        <div id="unbaked" class={`notice ${failure && "error"}`} role="alert">
            <p>
                <Prose text={failure || "Cancelled."} />
            </p>
            <div class="buttons">
                {unpaired ? (
                    <button onClick={() => openSheet({ part: unpaired.file })}>Pair the bones</button>
                ) : (
                    <Actions studio={studio} {...remedyFor({ message: failure }, work.options)} />
                )}
                {!failure && <button onClick={() => studio.change(work)}>Bake</button>}
                {baked && <button onClick={() => studio.change(baked.work)}>Back to the last bake</button>}
            </div>
        </div>
    );
}

/** @param {Props} props */
export function Notices({ studio }) {
    const isUnbaked = studio.work.parts.length > 0 && !studio.isCurrent;
    return (
        <div class="notices">
            {studio.tasks.length > 0 ? (
                <Progress studio={studio} />
            ) : (
                isUnbaked && <Unbaked studio={studio} />
            )}
            {studio.refusals.length > 0 && (
                <div id="refusals" class="notice error" role="alert">
                    {studio.refusals.map((message) => (
                        <p>{message}</p>
                    ))}
                    <button onClick={() => studio.dismiss()}>Dismiss</button>
                </div>
            )}
        </div>
    );
}

/** @param {Props} props */
export function Overlay({ studio }) {
    return (
        <>
            <button
                id="compare"
                aria-pressed={studio.compares}
                onClick={() => studio.compare(!studio.compares)}
            >
                Compare<span> with the source</span>
            </button>
            <Notices studio={studio} />
        </>
    );
}
