// The bake's warnings, each with what to do about it.

import { nameOf } from "../paths.js";
import { OF_ABSENT_FILES, OF_PAIRS, remedyFor } from "../remedies.js";
import { capitalised, Chooser, Fold } from "./fields.jsx";
import { openSheet } from "./sheets.jsx";
import { isInTable } from "./table.jsx";

/** @import { Props } from "./fields.jsx" */
/** @import { Warning } from "../../npm/index.js" */

/**
 * The program's words, with its flags set apart.
 * @param {{ text: string }} props
 */
export function Prose({ text }) {
    return <>{text.split(/(--[a-z][a-z-]+)/).map((piece, i) => (i % 2 ? <code>{piece}</code> : piece))}</>;
}

/**
 * The fix; or else a way to the options that the remedy mentions.
 * @param {Props & ReturnType<typeof remedyFor>} props
 */
export function Actions({ studio, fix, keys }) {
    if (fix) return <button onClick={() => studio.setOptions(fix.changes)}>{fix.label}</button>;
    return keys
        .filter(isInTable)
        .map((key) => <button onClick={() => openSheet({ search: key })}>Set {key}…</button>);
}

/** @param {Props & { warnings: Warning[] }} props all of one code */
function Kind({ studio, warnings }) {
    const [{ code }] = warnings;
    const remedy = remedyFor(
        { code, message: warnings.map(({ message }) => message).join(" ") },
        studio.work.options,
    );
    const paired = studio.work.parts.filter(
        (part) => OF_PAIRS.includes(code) && warnings.some(({ file }) => file === part.file),
    );
    return (
        <li data-code={code}>
            <div class="messages">
                {warnings.map(({ file, message, count }) => (
                    <p>
                        {file && <b>{file}: </b>}
                        <Prose text={count > 1 ? `${message} (${count} times)` : message} />
                    </p>
                ))}
            </div>
            {remedy.advice && (
                <p class="advice">
                    Remedy: <Prose text={remedy.advice} />.
                </p>
            )}
            <div class="buttons">
                {paired.length ? (
                    paired.map(({ file }) => (
                        <button onClick={() => openSheet({ part: file })}>
                            Check the bones of {nameOf(file)}
                        </button>
                    ))
                ) : OF_ABSENT_FILES.includes(code) ? (
                    <Chooser studio={studio}>Add the files…</Chooser>
                ) : (
                    <Actions studio={studio} {...remedy} />
                )}
            </div>
        </li>
    );
}

/** @param {Props} props */
export function Warnings({ studio }) {
    const all = studio.baked?.warnings ?? [];
    const codes = [...new Set(all.map(({ code }) => code))];
    if (!all.length) return null;
    const title = all.length === 1 ? "1 warning" : `${all.length} warnings`;
    return (
        <Fold id="warnings" title={title} note={capitalised(codes.join(", ").replaceAll("-", " "))}>
            <ul>
                {codes.map((code) => (
                    <Kind key={code} studio={studio} warnings={all.filter((each) => each.code === code)} />
                ))}
            </ul>
        </Fold>
    );
}
