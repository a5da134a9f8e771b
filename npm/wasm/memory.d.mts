// The build links memory.mjs.
declare const start: import("../internal.js").Start;
export default start;
