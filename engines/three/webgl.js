// The crowd for three.js's WebGLRenderer: instanced meshes whose materials have the decoder put into their shaders.

import { InstancedBufferAttribute, InstancedMesh, StreamDrawUsage } from "three";
import { MeshDepthMaterial, MeshDistanceMaterial } from "three";
import { INSTANCE_VECTORS } from "../web/batch.js";
import { FRAGMENT_INPUTS_GLSL, playStatements, VERTEX_INPUTS_GLSL } from "../web/vertex.js";
import { loadThreeCrowd } from "./crowd.js";

const MAIN = /void\s+main\s*\(\s*\)\s*\{/;

/**
 * Shadow shaders have no normal, so the decoding comes first in main() and the chunks only pick it up. Many chunks
 * read the colour and the UV, so those attributes are hidden behind variables.
 * @param {import("../web/manifest.js").Manifest} manifest
 * @param {boolean} tinted
 */
function threeMain(manifest, tinted) {
    const play = playStatements(manifest, "modelViewMatrix * instanceMatrix", tinted);
    const shaded = `
    vec2 uv = meshkiln_uv;
    #if defined(USE_COLOR_ALPHA)
        vec4 color = meshkiln_color;
    #elif defined(USE_COLOR)
        vec3 color = meshkiln_color.rgb;
    #endif`;
    return `void main() {
    vec3 meshkiln_p = position, meshkiln_n = normal, meshkiln_t = vec3(0.0);
    vec4 meshkiln_color = vec4(1.0);
    vec2 meshkiln_uv = ${manifest.effects ? "uv" : "vec2(0.0)"};
    #ifdef USE_TANGENT
        meshkiln_t = tangent.xyz;
    #endif
    #if defined(USE_COLOR_ALPHA)
        meshkiln_color = color;
    #elif defined(USE_COLOR)
        meshkiln_color.rgb = color;
    #endif
    ${play}${manifest.effects ? shaded : ""}
`;
}

const THREE_NORMAL = `#include <beginnormal_vertex>
    objectNormal = meshkiln_n;
    #ifdef USE_TANGENT
        objectTangent = meshkiln_t;
    #endif`;
const THREE_POSITION = `#include <begin_vertex>
    transformed = meshkiln_p;`;
const THREE_TINT = `#include <alphatest_fragment>
    diffuseColor.rgb *= vMeshkilnTint.rgb;
    #ifdef OPAQUE
        if (meshkiln_is_faded_out()) discard;
    #else
        diffuseColor.a *= vMeshkilnTint.a;
    #endif`;

/**
 * @param {import("./crowd.js").Player} player
 * @returns {import("./crowd.js").Drawing}
 */
function createWebGLDrawing({ manifest, glsl, textures, clock }) {
    const uniforms = Object.fromEntries(
        Object.entries({ ...textures, meshkiln_clock: clock }).map(([name, value]) => [name, { value }]),
    );

    /** @type {import("./crowd.js").Drawing["animate"]} */
    function animate(material, tinted) {
        const earlier = { compile: material.onBeforeCompile, key: material.customProgramCacheKey() };
        const main = glsl + VERTEX_INPUTS_GLSL + threeMain(manifest, tinted);
        material.onBeforeCompile = (shader, renderer) => {
            earlier.compile.call(material, shader, renderer);
            Object.assign(shader.uniforms, uniforms);
            shader.vertexShader = shader.vertexShader
                .replace(MAIN, main)
                .replace("#include <beginnormal_vertex>", THREE_NORMAL)
                .replace("#include <begin_vertex>", THREE_POSITION);
            shader.fragmentShader = shader.fragmentShader
                .replace(MAIN, `${FRAGMENT_INPUTS_GLSL}$&`)
                .replace("#include <alphatest_fragment>", THREE_TINT);
        };
        material.customProgramCacheKey = () => earlier.key + main;
    }

    return {
        animate,
        checkRenderer(renderer) {
            if (renderer.isWebGLRenderer) return;
            throw new Error(
                "this meshkiln crowd needs a WebGLRenderer; for WebGPURenderer, import NAME.three-webgpu.js",
            );
        },
        createMesh(geometry, material) {
            const shadows = {
                customDepthMaterial: new MeshDepthMaterial(),
                customDistanceMaterial: new MeshDistanceMaterial(),
            };
            for (const shadow of Object.values(shadows)) animate(shadow, false);
            return Object.assign(new InstancedMesh(geometry, material, 0), shadows);
        },
        bind(meshes, batch) {
            const [matrices, ...vectors] = [
                batch.matrices,
                ...INSTANCE_VECTORS.map((name) => batch[name]),
            ].map((array, i) => new InstancedBufferAttribute(array, i ? 4 : 16).setUsage(StreamDrawUsage));
            for (const mesh of /** @type {InstancedMesh[]} */ (meshes)) {
                mesh.dispose();
                mesh.instanceMatrix = matrices;
                INSTANCE_VECTORS.forEach((name, i) =>
                    mesh.geometry.setAttribute(`meshkiln_${name}`, vectors[i]),
                );
            }
            return [matrices, ...vectors];
        },
        setCount(mesh, count) {
            mesh.count = count;
        },
    };
}

/** @type {typeof import("./types.js").loadCrowd} */
export function loadCrowd(source, options = {}) {
    return loadThreeCrowd(source, options, createWebGLDrawing);
}
