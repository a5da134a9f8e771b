// Sheets, which take the place of the settings and leave the stage in use. Anything on the page may open one.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** @import { ComponentChildren } from "preact" */

/**
 * A file's own settings, or the option table narrowed by a search.
 * @typedef {{ part?: string, search?: string }} Wanted
 */

/** @type {(wanted?: Wanted) => void} */
let open = () => {};

/** @param {Wanted} [wanted] nothing, to close it */
export function openSheet(wanted) {
    open(wanted);
}

export function useOpenSheet() {
    const [wanted, setWanted] = useState(/** @type {Wanted | undefined} */ (undefined));
    useLayoutEffect(() => void (open = setWanted), []);
    return wanted;
}

/**
 * @param {{ id: string, title: ComponentChildren, children: ComponentChildren }} props
 */
export function Sheet({ id, title, children }) {
    const sheet = useRef(/** @type {HTMLDialogElement | null} */ (null));
    useLayoutEffect(() => {
        const opener = /** @type {HTMLElement | null} */ (document.activeElement);
        sheet.current?.show();
        sheet.current?.scrollIntoView();
        return () => void setTimeout(() => opener?.focus());
    }, []);
    return (
        <dialog
            id={id}
            class="sheet"
            ref={sheet}
            aria-labelledby={`${id}-title`}
            onKeyDown={({ key }) => key === "Escape" && openSheet()}
        >
            <div class="bar">
                <h2 id={`${id}-title`}>{title}</h2>
                <button onClick={() => openSheet()}>Done</button>
            </div>
            {children}
        </dialog>
    );
}
