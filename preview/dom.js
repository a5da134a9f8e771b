// Making elements, and writing numbers for people. Strings only ever become text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
    const made = document.createElement(tag);
    Object.assign(made, properties);
    made.append(...children);
    return made;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * @param {HTMLElement} parent
 * @param {Node[]} children any number: too many to spread
 */
export function fill(parent, children) {
    parent.replaceChildren();
    for (const child of children) parent.append(child);
}

/**
 * @param {string} id of an input, or of an element around several
 * @param {(input: HTMLInputElement) => void} act
 */
export function onInput(id, act) {
    byId(id).addEventListener("input", (event) => act(/** @type {HTMLInputElement} */ (event.target)));
}

/** @param {string} name from a user's file */
export function nameTag(name) {
    return element("span", { className: "name" }, name || "(unnamed)");
}

/** @param {number} value */
export function countText(value) {
    return value.toLocaleString("en");
}

/** @param {number} value */
function threeDigits(value) {
    return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** @param {number} bytes */
export function bytesText(bytes) {
    const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
    return `${threeDigits(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {number} metres */
export function lengthText(metres) {
    if (metres > 0 && metres < 1e-6) return "< 0.001 mm";
    return metres < 1 ? `${threeDigits(metres * 1000)} mm` : `${threeDigits(metres)} m`;
}

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}
