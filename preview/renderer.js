// Draws the stage: a shadow map, the ground, the crowd, then lines.

import { CORE_GLSL } from "../engines/web/core.js";
import { decoderSource, samplerName } from "../engines/web/shader.js";
import { checkTextureSizes } from "../engines/web/textures.js";
import { unit } from "../engines/web/transform.js";
import { lightMatrix } from "./camera.js";
import { createDataTexture, createTexture, Program } from "./gl.js";
import { GROUND_FRAGMENT_SHADER, GROUND_VERTEX_SHADER } from "./shaders.js";
import { LINE_FRAGMENT_SHADER, LINE_VERTEX_SHADER } from "./shaders.js";
import { MODEL_FRAGMENT_SHADER, modelVertexShader, SHADINGS, SHADOW_FRAGMENT_SHADER } from "./shaders.js";

const SHADOW_MAP_SIZE = 1536;
const TOWARDS_SUN = unit([-0.1, 0.8, 0.75]);

/**
 * @typedef {object} Shot
 * @property {[number, number, number, number]} viewport
 * @property {number[]} eye
 * @property {number[]} viewProjection
 * @property {string} shading
 * @property {number} heatScale this bake's worst error, as a share of the legend's
 * @property {boolean} backFaces
 * @property {{model: import("./model.js").Model, count: number}[]} groups
 * @property {{centre: number[], radius: number}} [shadowed] where shadows are cast
 * @property {{disc: number[], cell: number}} [ground]
 * @property {number[]} lines two ends each, as a position and a colour
 */

/** @param {number[][]} rows */
function columnsOf(rows) {
    return rows.flatMap((_, column) => rows.map((row) => row[column]));
}

/** A bake's textures on the GPU, and the programs that decode them. */
export class Decoder {
    /**
     * @param {WebGL2RenderingContext} gl
     * @param {import("./payload.js").Payload} payload
     * @param {import("../engines/web/textures.js").TextureSet} textures
     */
    constructor(gl, { manifest, fromBake }, textures) {
        checkTextureSizes(textures, gl.getParameter(gl.MAX_TEXTURE_SIZE));
        const vertexShader = modelVertexShader(decoderSource(manifest, textures, CORE_GLSL));
        this.colour = new Program(gl, vertexShader, MODEL_FRAGMENT_SHADER);
        this.shadow = new Program(gl, vertexShader, SHADOW_FRAGMENT_SHADER);
        this.samplers = Object.fromEntries(
            textures.arrays.map((array) => [samplerName(array.name), createDataTexture(gl, array)]),
        );
        this.uniforms = {
            ...this.samplers,
            to_bake: columnsOf(manifest.space.from_gltf),
            from_bake: columnsOf(fromBake),
        };
    }

    dispose() {
        const { gl } = this.colour;
        for (const { handle } of [this.colour, this.shadow]) gl.deleteProgram(handle);
        for (const { handle } of Object.values(this.samplers)) gl.deleteTexture(handle);
    }
}

export class Renderer {
    #ground;
    #lines;
    #lineLayout;
    #lineBuffer;
    #shadowMap;
    #shadowTarget;

    /** @param {HTMLCanvasElement} canvas */
    constructor(canvas) {
        const gl = canvas.getContext("webgl2");
        if (!gl) throw new Error("this browser has no WebGL2");
        this.gl = gl;
        this.#ground = new Program(gl, GROUND_VERTEX_SHADER, GROUND_FRAGMENT_SHADER);
        this.#lines = new Program(gl, LINE_VERTEX_SHADER, LINE_FRAGMENT_SHADER);

        gl.bindVertexArray((this.#lineLayout = gl.createVertexArray()));
        gl.bindBuffer(gl.ARRAY_BUFFER, (this.#lineBuffer = gl.createBuffer()));
        for (const location of [0, 1]) {
            gl.enableVertexAttribArray(location);
            gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 24, 12 * location);
        }

        this.#shadowMap = createTexture(gl, gl.TEXTURE_2D);
        gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_MAP_SIZE, SHADOW_MAP_SIZE);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.LINEAR);
        gl.bindFramebuffer(gl.FRAMEBUFFER, (this.#shadowTarget = gl.createFramebuffer()));
        gl.framebufferTexture2D(
            gl.FRAMEBUFFER,
            gl.DEPTH_ATTACHMENT,
            gl.TEXTURE_2D,
            this.#shadowMap.handle,
            0,
        );
        gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
        gl.enable(gl.BLEND);
        gl.polygonOffset(1, 4);
    }

    clear() {
        const { gl } = this;
        gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    }

    /**
     * Returns the uniforms that read the shadows back.
     * @param {Decoder} decoder
     * @param {Shot} shot
     */
    #castShadows(decoder, { shadowed, groups, viewProjection, backFaces }) {
        if (!shadowed) return { shadow_map: this.#shadowMap, shadow_texel: 0 };
        const { gl } = this;
        const matrix = lightMatrix(TOWARDS_SUN, shadowed.centre, shadowed.radius);
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
        gl.viewport(0, 0, SHADOW_MAP_SIZE, SHADOW_MAP_SIZE);
        gl.clear(gl.DEPTH_BUFFER_BIT);
        gl.enable(gl.DEPTH_TEST);
        decoder.shadow.use({ ...decoder.uniforms, view_projection: matrix, viewer: viewProjection });
        for (const { model, count } of groups) model.draw(decoder.shadow, count, backFaces);
        return {
            shadow_map: this.#shadowMap,
            shadow_matrix: matrix,
            shadow_texel: (2 * shadowed.radius) / SHADOW_MAP_SIZE,
        };
    }

    /**
     * @param {Decoder} decoder
     * @param {Shot} shot
     */
    draw(decoder, shot) {
        const { gl } = this;
        const common = { ...this.#castShadows(decoder, shot), view_projection: shot.viewProjection };
        gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        gl.viewport(...shot.viewport);

        // The ground hides nothing: what sinks below it is worth seeing.
        gl.disable(gl.DEPTH_TEST);
        if (shot.ground) {
            this.#ground.use({ ...common, ...shot.ground });
            gl.enable(gl.CULL_FACE);
            gl.bindVertexArray(null);
            gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
        }

        gl.enable(gl.DEPTH_TEST);
        const shading = SHADINGS.indexOf(shot.shading);
        const view = { viewer: shot.viewProjection, eye: shot.eye, sun: TOWARDS_SUN };
        decoder.colour.use({ ...common, ...decoder.uniforms, ...view, shading, heat_scale: shot.heatScale });
        for (const { model, count } of shot.groups) model.draw(decoder.colour, count, shot.backFaces);

        if (!shot.lines.length) return;
        gl.disable(gl.DEPTH_TEST);
        this.#lines.use(common);
        gl.bindVertexArray(this.#lineLayout);
        gl.bindBuffer(gl.ARRAY_BUFFER, this.#lineBuffer);
        gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(shot.lines), gl.STREAM_DRAW);
        gl.drawArrays(gl.LINES, 0, shot.lines.length / 6);
    }
}
