import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/", "out/"] },
    js.configs.recommended,
    {
        rules: {
            curly: ["error", "multi-line"],
            eqeqeq: "error",
            "max-lines": ["error", 600],
            "no-var": "error",
            "prefer-const": "error",
        },
    },
    {
        files: ["engines/**", "preview/**", "studio/**"],
        languageOptions: { globals: globals.browser },
        rules: {
            // Names come from users' files, so no string may ever be parsed as markup or code.
            "no-eval": "error",
            "no-new-func": "error",
            "no-restricted-properties": [
                "error",
                { property: "innerHTML" },
                { property: "outerHTML" },
                { property: "insertAdjacentHTML" },
            ],
        },
    },
    {
        files: ["studio/**/*.{js,jsx}"],
        languageOptions: { globals: { BUILT: "readonly" }, parserOptions: { ecmaFeatures: { jsx: true } } },
        rules: { "no-restricted-syntax": ["error", "JSXAttribute[name.name=/innerHTML/i]"] },
    },
    { files: ["*.mjs", "bench/**", "scripts/**", "studio/build.js"], languageOptions: { globals: globals.node } },
    // The npm package runs in both. Tests run in Node and hand some of their functions to the browser.
    {
        files: ["npm/**", "packaging/npm/**", "tests/**"],
        languageOptions: { globals: { ...globals.node, ...globals.browser } },
    },
];
