// The error budget, and the size and error that it came to.

import { bytesText, lengthText } from "../../preview/dom.js";

/** In percent of the model's size. */
const BUDGETS = [2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01];

/** @param {import("./fields.jsx").Props} props */
export function Budget({ studio }) {
    const { "max-error": error, "max-bytes": bytes } = studio.work.options;
    const step = BUDGETS.findIndex((percent) => `${percent}%` === error);
    const text = step >= 0 ? `${error} of its size` : String(error ?? bytes ?? "None");
    const report = studio.baked?.report;
    return (
        <section id="budget">
            <div class="bar">
                <h2>Error budget</h2>
                <small>{text}</small>
            </div>
            <label class={`slider ${step < 0 ? "aside" : ""}`}>
                <small>Smaller</small>
                <input
                    type="range"
                    aria-label="Error budget"
                    aria-valuetext={text}
                    max={BUDGETS.length - 1}
                    value={step < 0 ? BUDGETS.length - 1 : step}
                    onInput={(event) =>
                        studio.setOptions({ "max-error": `${BUDGETS[event.currentTarget.valueAsNumber]}%` })
                    }
                />
                <small>Finer</small>
            </label>
            <dl class={studio.isCurrent ? "" : "stale"} aria-live="polite">
                <div>
                    <dt>Texture memory</dt>
                    <dd id="size">{report ? bytesText(report.texture_bytes) : "–"}</dd>
                </div>
                <div>
                    <dt>Largest error</dt>
                    <dd id="error">{report?.max_error === undefined ? "–" : lengthText(report.max_error)}</dd>
                </div>
            </dl>
        </section>
    );
}
