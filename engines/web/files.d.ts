/** A meshkiln bake, for `loadCrowd`. */
declare const bake: { readonly manifest: string; readonly files: Readonly<Record<string, URL>> };
export default bake;
