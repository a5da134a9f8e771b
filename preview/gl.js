// The little of WebGL2 that the preview needs: programs whose uniforms are set by name, buffers and textures.

const GL = WebGL2RenderingContext;

/** @typedef {{target: number, handle: WebGLTexture}} Texture */
/** @typedef {Record<string, number | boolean | number[] | Float32Array | Texture | undefined>} Uniforms */

/** @type {Record<number, string>} */
const UNIFORM_SETTERS = {
    [GL.FLOAT]: "uniform1fv",
    [GL.FLOAT_VEC2]: "uniform2fv",
    [GL.FLOAT_VEC3]: "uniform3fv",
    [GL.FLOAT_VEC4]: "uniform4fv",
    [GL.BOOL]: "uniform1iv",
    [GL.INT]: "uniform1iv",
    [GL.INT_VEC2]: "uniform2iv",
    [GL.INT_VEC3]: "uniform3iv",
    [GL.INT_VEC4]: "uniform4iv",
    [GL.UNSIGNED_INT]: "uniform1uiv",
    [GL.FLOAT_MAT3]: "uniformMatrix3fv",
    [GL.FLOAT_MAT4]: "uniformMatrix4fv",
};

export class Program {
    /**
     * @param {WebGL2RenderingContext} gl
     * @param {string} vertex
     * @param {string} fragment
     * @param {string[]} [captured] outputs for transform feedback
     */
    constructor(gl, vertex, fragment, captured = []) {
        this.gl = gl;
        this.handle = gl.createProgram();
        const logs = [this.#attach(GL.VERTEX_SHADER, vertex), this.#attach(GL.FRAGMENT_SHADER, fragment)];
        gl.transformFeedbackVaryings(this.handle, captured, GL.SEPARATE_ATTRIBS);
        gl.linkProgram(this.handle);
        if (!gl.getProgramParameter(this.handle, GL.LINK_STATUS)) {
            throw new Error([...logs, gl.getProgramInfoLog(this.handle)].join("\n").trim());
        }

        /** @type {Map<string, {location: WebGLUniformLocation | null, setter?: string, unit: number}>} */
        this.uniforms = new Map();
        gl.useProgram(this.handle);
        for (let i = 0, unit = 0; i < gl.getProgramParameter(this.handle, GL.ACTIVE_UNIFORMS); i++) {
            const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.handle, i));
            const location = gl.getUniformLocation(this.handle, name);
            const setter = UNIFORM_SETTERS[type];
            this.uniforms.set(name.replace(/\[0\]$/, ""), { location, setter, unit });
            if (!setter) gl.uniform1i(location, unit++);
        }
    }

    /**
     * @param {number} stage
     * @param {string} source
     */
    #attach(stage, source) {
        const shader = /** @type {WebGLShader} */ (this.gl.createShader(stage));
        this.gl.shaderSource(shader, source);
        this.gl.compileShader(shader);
        this.gl.attachShader(this.handle, shader);
        const log = this.gl.getShaderInfoLog(shader);
        this.gl.deleteShader(shader); // it lasts as long as the program
        return log;
    }

    /**
     * Makes the program current and sets those of the uniforms that it has.
     * @param {Uniforms} values
     */
    use(values) {
        const gl = /** @type {any} */ (this.gl);
        gl.useProgram(this.handle);
        for (const [name, value] of Object.entries(values)) {
            const uniform = this.uniforms.get(name);
            if (!uniform || value === undefined) continue;
            if (!uniform.setter) {
                const { target, handle } = /** @type {Texture} */ (value);
                gl.activeTexture(GL.TEXTURE0 + uniform.unit);
                gl.bindTexture(target, handle);
            } else if (uniform.setter.includes("Matrix")) {
                gl[uniform.setter](uniform.location, false, value);
            } else {
                gl[uniform.setter](uniform.location, typeof value === "object" ? value : [Number(value)]);
            }
        }
    }
}

/**
 * Makes a buffer and leaves it bound.
 * @param {WebGL2RenderingContext} gl
 * @param {ArrayBufferView} data
 * @param {number} [target]
 */
export function createBuffer(gl, data, target = GL.ARRAY_BUFFER) {
    const buffer = gl.createBuffer();
    gl.bindBuffer(target, buffer);
    gl.bufferData(target, data, GL.STATIC_DRAW);
    return buffer;
}

/**
 * Makes an empty, unfiltered texture and leaves it bound.
 * @param {WebGL2RenderingContext} gl
 * @param {number} target
 * @returns {Texture}
 */
export function createTexture(gl, target) {
    const handle = gl.createTexture();
    gl.bindTexture(target, handle);
    gl.texParameteri(target, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
    gl.texParameteri(target, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
    return { target, handle };
}

/**
 * Uploads RGBA texels exactly as they are: to an array texture if `layers` is given, else to a 2D one.
 * @param {WebGL2RenderingContext} gl
 * @param {import("../engines/web/images.js").Picture & {layers?: number}} picture
 */
export function createDataTexture(gl, { width, height, layers, texels }) {
    const texture = createTexture(gl, layers ? GL.TEXTURE_2D_ARRAY : GL.TEXTURE_2D);
    const [format, type] =
        texels instanceof Float32Array
            ? [GL.RGBA32F, GL.FLOAT]
            : texels instanceof Uint16Array
              ? [GL.RGBA16F, GL.HALF_FLOAT]
              : [GL.RGBA8, GL.UNSIGNED_BYTE];
    if (layers) gl.texImage3D(texture.target, 0, format, width, height, layers, 0, GL.RGBA, type, texels);
    else gl.texImage2D(texture.target, 0, format, width, height, 0, GL.RGBA, type, texels);
    return texture;
}
