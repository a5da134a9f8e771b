// The option table, as `meshkiln help --schema` gives it.

/** @import { Option, Options } from "./types.js" */

/** @type {(schema: any) => any[]} */
function formsOf(schema) {
    return schema.anyOf?.flatMap(formsOf) ?? [schema];
}

/** @type {(key: string, schema: any) => Option} */
function optionOf(key, schema) {
    const forms = formsOf(schema);
    const qualified = forms.find((form) => form.properties)?.properties ?? {};
    return {
        key,
        help: schema.description,
        group: schema["x-group"],
        valueName: schema["x-value"] ?? "",
        isSwitch: forms.some((form) => form.type === "boolean"),
        repeats: forms.some((form) => form.type === "array"),
        choices: forms.find((form) => form.enum)?.enum,
        qualifiers: Object.keys(qualified).filter((name) => name !== "file"),
    };
}

export const OPTIONS = new Map(
    Object.entries(BUILT.schema).map(([key, schema]) => [key, optionOf(key, schema)]),
);

/** @param {string} key */
export function optionNamed(key) {
    const option = OPTIONS.get(key);
    if (!option) throw new Error(`meshkiln has no option '${key}'`);
    return option;
}

/**
 * A key that repeats may hold one value, or a list.
 * @type {(value: unknown) => any[]}
 */
export function listOf(value) {
    return [value ?? []].flat();
}

/** @type {(options: Options, keeps: (key: string) => boolean) => Options} */
export function only(options, keeps) {
    return Object.fromEntries(Object.entries(options).filter(([key]) => keeps(key)));
}

/**
 * A change to `undefined`, `false` or an empty list removes its key.
 * @type {(options: Options, changes: Options) => Options}
 */
export function changed(options, changes) {
    const all = { ...options, ...changes };
    return only(all, (key) => all[key] !== undefined && all[key] !== false && all[key]?.length !== 0);
}
