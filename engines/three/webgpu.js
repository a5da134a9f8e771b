// The crowd for three.js's WebGPURenderer, on WebGPU or its WebGL2 fallback: the decoder is a material's
// positionNode, which shadow maps take over too. three.js would apply an InstancedMesh's matrices before that node,
// so these are plain meshes with instanced geometry, and the node places each instance itself.

import * as TSL from "three/tsl";
import * as WEBGPU from "three/webgpu";
import { INSTANCE_VECTORS } from "../web/batch.js";
import { LOOKUP_ATTRIBUTE } from "../web/kit.js";
import { wgslOf } from "../web/wgsl.js";
import { loadThreeCrowd } from "./crowd.js";

/** The shading language's types follow values too closely for nodes that are chosen at run time. */
const tsl = /** @type {any} */ (TSL);

const MATRIX_COLUMNS = [0, 1, 2, 3].map((column) => `meshkiln_matrix${column}`);
/** The attributes that effects change. The decoder reads each as `meshkiln_NAME`, and materials get a varying. */
const SHADED = { color: "vec4", uv: "vec2" };

/** A node has one value, so the results are the columns of a matrix. */
const NODE_GLSL = `
mat4 meshkiln_node(vec2 lookup, vec4 playing, vec4 fading, vec2 clock, mat4 to_view, vec3 p, vec3 n, vec3 t,
                   vec4 color, vec2 uv)
{
    meshkiln_play(lookup, playing, fading, clock, to_view, p, n, t, color, uv);
    return mat4(vec4(p, uv.x), vec4(n, uv.y), vec4(t, 0.0), color);
}`;

/** Calls `meshkiln_node`, in the language of the backend. */
class DecoderNode extends /** @type {new (type: string) => object} */ (WEBGPU.Node) {
    /**
     * @param {string} glsl
     * @param {any[]} samplers texture nodes, named as the GLSL names them
     * @param {any[]} inputs
     */
    constructor(glsl, samplers, inputs) {
        super("mat4");
        this.glsl = glsl;
        this.samplers = samplers;
        this.inputs = inputs;
    }

    /** @param {any} builder */
    generate(builder) {
        for (const sampler of this.samplers) sampler.build(builder, "property");
        tsl.code(builder.renderer.backend.isWebGPUBackend ? wgslOf(this.glsl) : this.glsl).build(builder);
        return `meshkiln_node(${this.inputs.map((input) => input.build(builder)).join(", ")})`;
    }
}

/**
 * WebGPU allows eight vertex buffers and the instances take five, so the vertices go in one.
 * @param {WEBGPU.BufferGeometry} source
 */
function createInstancedGeometry(source) {
    const attributes = Object.entries(source.attributes);
    const stride = attributes.reduce((sum, [, attribute]) => sum + attribute.itemSize, 0);
    const buffer = new WEBGPU.InterleavedBuffer(new Float32Array(stride * attributes[0][1].count), stride);
    const geometry = new WEBGPU.InstancedBufferGeometry().setIndex(source.index);
    let offset = 0;
    for (const [name, from] of attributes) {
        const to = new WEBGPU.InterleavedBufferAttribute(buffer, from.itemSize, offset);
        for (let i = 0; i < from.count; i++) {
            for (let c = 0; c < from.itemSize; c++) to.setComponent(i, c, from.getComponent(i, c));
        }
        geometry.setAttribute(name, to);
        if (name in SHADED) geometry.setAttribute(`meshkiln_${name}`, to);
        offset += from.itemSize;
    }
    return geometry;
}

/**
 * Moves the local position, normal and tangent, and sets the varyings of SHADED.
 * @param {import("./crowd.js").Player} player
 * @param {Record<string, any>} shaded
 */
function createPlayFunction({ manifest, glsl, textures, clock }, shaded) {
    // three.js declares the samplers itself.
    const source = glsl.replace(/^uniform .*/gm, "") + NODE_GLSL;
    const samplers = Object.entries(textures).map(([name, texture]) => tsl.texture(texture).setName(name));
    const clockNode = tsl.uniform(clock);
    return (/** @type {any} */ builder) => {
        const has = (/** @type {string} */ name) => builder.hasGeometryAttribute(name);
        const matrix = tsl.mat4(...MATRIX_COLUMNS.map((name) => tsl.attribute(name, "vec4"))).toVar();
        const played = new DecoderNode(source, samplers, [
            tsl.attribute(LOOKUP_ATTRIBUTE, "vec2"),
            tsl.attribute("meshkiln_playing", "vec4"),
            tsl.attribute("meshkiln_fading", "vec4"),
            clockNode,
            manifest.effects?.sprite?.cards ? tsl.modelViewMatrix.mul(matrix) : matrix,
            tsl.positionGeometry,
            has("normal") ? tsl.normalGeometry : tsl.vec3(0),
            has("tangent") ? tsl.tangentGeometry.xyz : tsl.vec3(0),
            manifest.effects && has("color") ? tsl.attribute("meshkiln_color", "vec4") : tsl.vec4(1),
            manifest.effects && has("uv") ? tsl.attribute("meshkiln_uv", "vec2") : tsl.vec2(0),
        ]);
        const result = tsl.Var(played);
        const [p, n, t, color] = [0, 1, 2, 3].map((column) => result.element(column));
        tsl.positionLocal.assign(matrix.mul(tsl.vec4(p.xyz, 1)).xyz);
        if (builder.needsPreviousData()) tsl.positionPrevious.assign(tsl.positionLocal);
        if (has("normal")) tsl.normalLocal.assign(tsl.transformNormal(n.xyz, matrix));
        if (has("tangent")) tsl.tangentLocal.assign(matrix.mul(t).xyz);
        if (!manifest.effects) return;
        shaded.color.assign(color);
        shaded.uv.assign(tsl.vec2(p.w, n.w));
    };
}

/**
 * @param {any} material
 * @param {boolean} tinted
 */
function applyTint(material, tinted) {
    const tint = tsl.attribute("meshkiln_tint", "vec4");
    const shows = tint.a.greaterThan(tsl.interleavedGradientNoise(tsl.screenCoordinate.xy).mul(0.999));
    material.maskShadowNode = (material.maskShadowNode ?? material.maskNode)?.and(shows) ?? shows;
    // A plain material becomes a node material with the same properties, so `this` is always the latter.
    material.meshkilnTinted = tinted;
    material.setupDiffuseColor = function (/** @type {any} */ builder) {
        Object.getPrototypeOf(this).setupDiffuseColor.call(this, builder);
        if (this.meshkilnTinted) tsl.diffuseColor.mulAssign(tsl.vec4(tint.rgb, 1));
        if (builder.isOpaque()) shows.not().discard();
        else tsl.diffuseColor.a.mulAssign(tint.a);
    };
}

/**
 * @param {import("./crowd.js").Player} player
 * @returns {import("./crowd.js").Drawing}
 */
function createNodeDrawing(player) {
    const shaded = Object.fromEntries(
        Object.entries(SHADED).map(([name, type]) => [name, tsl.varyingProperty(type, `v_meshkiln_${name}`)]),
    );
    const play = createPlayFunction(player, shaded);
    const position = (/** @type {any} */ then) =>
        tsl.Fn((/** @type {any} */ builder) => {
            play(builder);
            return then;
        })();
    const plainPosition = position(tsl.positionLocal);

    return {
        checkRenderer(renderer) {
            if (renderer.isWebGPURenderer) return;
            throw new Error(
                "this meshkiln crowd needs a WebGPURenderer; for WebGLRenderer, import NAME.three.js",
            );
        },
        animate(/** @type {any} */ material, tinted) {
            material.positionNode = material.positionNode ? position(material.positionNode) : plainPosition;
            material.castShadowPositionNode &&= position(material.castShadowPositionNode);
            applyTint(material, tinted);
            if (!player.manifest.effects) return;
            const getAttribute = (/** @type {string} */ name) => shaded[name] ?? null;
            material.contextNode =
                material.contextNode?.context({ getAttribute }) ?? tsl.context({ getAttribute });
        },
        createMesh(geometry, material) {
            // A ray would find one figure, at the crowd's origin.
            return Object.assign(new WEBGPU.Mesh(createInstancedGeometry(geometry), material), {
                raycast() {},
            });
        },
        bind(meshes, batch) {
            const matrices = new WEBGPU.InstancedInterleavedBuffer(batch.matrices, 16);
            const columns = MATRIX_COLUMNS.map(
                (_, i) => new WEBGPU.InterleavedBufferAttribute(matrices, 4, 4 * i),
            );
            const vectors = INSTANCE_VECTORS.map(
                (name) => new WEBGPU.InstancedBufferAttribute(batch[name], 4),
            );
            for (const { geometry } of meshes) {
                MATRIX_COLUMNS.forEach((name, i) => geometry.setAttribute(name, columns[i]));
                INSTANCE_VECTORS.forEach((name, i) => geometry.setAttribute(`meshkiln_${name}`, vectors[i]));
            }
            return [matrices, ...vectors];
        },
        setCount({ geometry }, count) {
            /** @type {WEBGPU.InstancedBufferGeometry} */ (geometry).instanceCount = count;
        },
    };
}

/** @type {typeof import("./types.js").loadCrowd} */
export function loadCrowd(source, options = {}) {
    return loadThreeCrowd(source, options, createNodeDrawing);
}
