// Translates the decoder from GLSL to WGSL, so that its arithmetic is written once. This reads only the plain GLSL
// that engines/core keeps to: constants and functions, one variable to a declaration, braces around every block.
//
// Each variable gains an underscore, to stay clear of WGSL's reserved words. A parameter is copied, as WGSL's cannot
// be assigned to, or is a pointer if it is `inout`. `?:` becomes `select`, which works out both of its sides.

/** @typedef {(string | {open: string, items: Tokens})[]} Tokens What is between brackets is one item. */

/** @type {Record<string, string>} */
const WGSL_TYPES = {
    bool: "bool",
    int: "i32",
    float: "f32",
    ...Object.fromEntries(
        [2, 3, 4].flatMap((n) => [
            [`vec${n}`, `vec${n}f`],
            [`ivec${n}`, `vec${n}i`],
            [`mat${n}`, `mat${n}x${n}f`],
        ]),
    ),
};
/** @type {Record<string, string>} */
const WGSL_NAMES = {
    ...WGSL_TYPES,
    inversesqrt: "inverseSqrt",
    mod: "glsl_mod",
    texelFetch: "glsl_texel_fetch",
};
const WGSL_PRELUDE = `fn glsl_mod(x: f32, y: f32) -> f32 { return x - y * floor(x / y); }
fn glsl_texel_fetch(pages: texture_2d_array<f32>, at: vec3i, level: i32) -> vec4f {
    return textureLoad(pages, at.xy, at.z, level);
}
`;
/** @type {Record<string, string>} */
const CLOSING = { "(": ")", "[": "]", "{": "}" };
const TOKEN = /\d[\d.]*(?:e[-+]?\d+)?|\.?\w+|<<|>>|\+\+|--|&&|\|\||[-+*/<>=!]=|\S/g;

/** @param {string} source */
function tokenize(source) {
    /** @type {Tokens[]} */
    const stack = [[]];
    for (const [token] of source.matchAll(TOKEN)) {
        if (token in CLOSING) {
            const group = { open: token, items: [] };
            stack[0].push(group);
            stack.unshift(group.items);
        } else if (Object.values(CLOSING).includes(token)) {
            stack.shift();
        } else {
            stack[0].push(token);
        }
    }
    return stack[0];
}

/** @param {Tokens} tokens */
function splitAtCommas(tokens) {
    /** @type {Tokens[]} */
    const parts = [[]];
    for (const token of tokens) {
        if (token === ",") parts.push([]);
        else parts[parts.length - 1].push(token);
    }
    return tokens.length ? parts : [];
}

/** @param {Tokens[number]} group */
const itemsOf = (group) => (typeof group === "string" ? [] : group.items);

class WgslWriter {
    /** @type {Map<string, boolean[]>} Which parameters of each function are `inout`. */
    #functions = new Map();
    /** @type {Map<string, string>} */
    #variables = new Map();

    /** @param {Tokens} tokens */
    #expression(tokens) {
        const [question, colon] = [tokens.indexOf("?"), tokens.indexOf(":")];
        if (question < 0) return tokens.map((_, i) => this.#term(tokens, i)).join(" ");
        /** @type {string[]} */
        const parts = [
            tokens.slice(colon + 1),
            tokens.slice(question + 1, colon),
            tokens.slice(0, question),
        ].map((part) => `(${this.#expression(part)})`);
        return `select(${parts.join(", ")})`;
    }

    /**
     * @param {Tokens} tokens
     * @param {number} i
     * @returns {string}
     */
    #term(tokens, i) {
        const [before, token] = [String(tokens[i - 1]), tokens[i]];
        let text;
        if (typeof token === "string") {
            text = this.#variables.get(token) ?? WGSL_NAMES[token] ?? token;
        } else {
            const pointers = this.#functions.get(before) ?? [];
            const parts = splitAtCommas(token.items).map(
                (part, place) => (pointers[place] ? "&" : "") + this.#expression(part),
            );
            text = token.open + parts.join(", ") + CLOSING[token.open];
        }
        return before === "<<" || before === ">>" ? `u32(${text})` : text;
    }

    /** @param {Tokens} tokens with no semicolon */
    #statement(tokens) {
        const [first, second] = tokens.map(String);
        if (first === "const") {
            return `const ${tokens[2]}: ${WGSL_TYPES[second]} = ${this.#expression(tokens.slice(4))}`;
        }
        if (first in WGSL_TYPES && typeof tokens[1] === "string") {
            const value = tokens.length > 2 ? ` = ${this.#expression(tokens.slice(3))}` : "";
            this.#variables.set(second, `${second}_`);
            return `var ${second}_: ${WGSL_TYPES[first]}${value}`;
        }
        const start = 1 + tokens.findIndex((token) => /^(return|[-+*/]?=)$/.test(String(token)));
        return [tokens.slice(0, start), tokens.slice(start)].map((part) => this.#expression(part)).join(" ");
    }

    /**
     * @param {Tokens} head the type, the name and the parameters
     * @param {Tokens} body
     */
    #function([type, name, list], body) {
        const parameters = splitAtCommas(itemsOf(list)).map((words) => ({
            isPointer: words[0] === "inout",
            type: WGSL_TYPES[String(words.at(-2))],
            name: String(words.at(-1)),
        }));
        this.#functions.set(
            String(name),
            parameters.map((each) => each.isPointer),
        );
        this.#variables = new Map(
            parameters.map((each) => [each.name, each.isPointer ? `(*${each.name}_in)` : `${each.name}_`]),
        );
        const declared = parameters.map(
            (each) => `${each.name}_in: ${each.isPointer ? `ptr<function, ${each.type}>` : each.type}`,
        );
        const copies = parameters.map((each) =>
            each.isPointer ? "" : `var ${each.name}_ = ${each.name}_in;\n`,
        );
        const result = type === "void" ? "" : ` -> ${WGSL_TYPES[String(type)]}`;
        return `fn ${name}(${declared.join(", ")})${result} {\n${copies.join("")}${this.block(body)}}\n`;
    }

    /**
     * @param {Tokens} head
     * @param {Tokens} body
     */
    #compound(head, body) {
        if (head[0] === "void" || String(head[0]) in WGSL_TYPES) return this.#function(head, body);
        const opening =
            head[0] === "for"
                ? `for (${this.block([...itemsOf(head[1]), ";"]).slice(0, -2)})`
                : this.#expression(head);
        return `${opening} {\n${this.block(body)}}\n`;
    }

    /**
     * @param {Tokens} tokens
     * @returns {string}
     */
    block(tokens) {
        let [text, start] = ["", 0];
        tokens.forEach((token, i) => {
            if (token === ";") text += `${this.#statement(tokens.slice(start, i))};\n`;
            else if (typeof token !== "string" && token.open === "{") {
                text += this.#compound(tokens.slice(start, i), token.items);
            } else return;
            start = i + 1;
        });
        return text;
    }
}

/** @param {string} glsl with no comments and no uniforms */
export function wgslOf(glsl) {
    return WGSL_PRELUDE + new WgslWriter().block(tokenize(glsl));
}
