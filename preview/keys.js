// The player's keys. They work wherever the focus is, unless the control that has it needs them: a field of
// text always does, and any other only if the keyboard led there. A click is no wish to go on by keyboard.

const TYPED_IN =
    "textarea, [contenteditable], input:not([type='radio'], [type='checkbox'], [type='range'], [type='file'])";
const USES_SPACE = "button, summary, select, [type='checkbox'], [type='file']";
const USES_ARROWS = "select, [type='radio'], [type='range']:not(#scrub)";

/** @param {import("./player.js").Player} player */
export function connectKeys(player) {
    /** @type {Record<string, {usedBy: string, act: (event: KeyboardEvent) => void}>} */
    const keys = {
        " ": { usedBy: USES_SPACE, act: (event) => event.repeat || player.toggle() },
        arrowleft: { usedBy: USES_ARROWS, act: () => player.step(-1) },
        arrowright: { usedBy: USES_ARROWS, act: () => player.step(1) },
        f: { usedBy: "select", act: () => player.reframe() },
    };
    /** @type {Element | null | undefined} */
    let clicked;
    document.addEventListener("pointerdown", (event) => {
        const target = /** @type {Element} */ (event.target);
        clicked = target.closest("label")?.control ?? target.closest("button, input, select, summary");
    });

    const take = (/** @type {KeyboardEvent} */ event) => {
        const [focus, key] = [/** @type {Element} */ (event.target), keys[event.key?.toLowerCase()]];
        if (!key || !player.bake || event.ctrlKey || event.metaKey || event.altKey) return undefined;
        if (focus.matches(TYPED_IN) || (focus !== clicked && focus.matches(key.usedBy))) return undefined;
        event.preventDefault();
        return key;
    };
    document.addEventListener("keydown", (event) => {
        if (event.key === "Tab") clicked = undefined;
        take(event)?.act(event);
    });
    document.addEventListener("keyup", take); // which is when Space presses a button
}
