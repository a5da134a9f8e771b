// One of a bake's meshes on the GPU, drawn once for each instance of a batch.

import { createBuffer } from "./gl.js";
import { VERTEX_INPUTS } from "./shaders.js";

/** @typedef {import("./glb.js").Attribute} Attribute */

/** In the order of drawing. Particles are not sorted, so those that blend must not hide each other. */
const [OPAQUE, BLENDED, FAINT_PARTICLES] = [0, 1, 2];

/** @param {Attribute} lookup */
function slotsOf({ values }) {
    return new Uint32Array(values.length / 2).map(
        (_, i) => Math.round(values[2 * i]) + 1024 * Math.round(values[2 * i + 1]),
    );
}

/**
 * Whether every edge has a twin that runs the other way, so that the back of no triangle can be seen. Twins
 * cancel in a sum of hashes, which takes no table of edges.
 * @param {import("./glb.js").Primitive} primitive
 */
function isClosed({ attributes, indices }) {
    const mix = (/** @type {number} */ word) => Math.imul(word ^ (word >>> 15), 0x2c1b3c6d);
    const bits = new Int32Array(attributes.POSITION.values.map((value) => value + 0).buffer); // -0 becomes 0
    const places = new Int32Array(bits.length / 3).map((_, i) =>
        mix(mix(mix(bits[3 * i]) + bits[3 * i + 1]) + bits[3 * i + 2]),
    );
    let sum = 0;
    for (let i = 0; i < indices.length; i++) {
        const [from, to] = [places[indices[i]], places[indices[i % 3 === 2 ? i - 2 : i + 1]]];
        sum = (sum + mix(mix(from) ^ to) - mix(mix(to) ^ from)) | 0;
    }
    return sum === 0;
}

export class Model {
    triangles = 0;
    #gl;
    #payload;
    #instanceBuffers;
    #draws;
    /** @type {Map<Attribute, WebGLBuffer>} */
    #buffers = new Map();
    /** @type {Map<Attribute, {slots: Uint32Array, heat: Attribute}>} */
    #lookups = new Map();

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {import("./bake.js").Mesh} mesh
     * @param {import("./material.js").Materials} materials
     * @param {import("./payload.js").Payload} payload
     */
    constructor(gl, mesh, materials, payload) {
        this.#gl = gl;
        this.#payload = payload;
        this.#instanceBuffers = {
            matrices: gl.createBuffer(),
            playing: gl.createBuffer(),
            fading: gl.createBuffer(),
        };
        this.#draws = mesh.primitives.map((primitive) =>
            this.#prepare(primitive, materials.get(mesh, primitive.material)),
        );
        this.#draws.sort((a, b) => a.layer - b.layer);
        this.showSlots(() => true);
    }

    dispose() {
        const gl = this.#gl;
        for (const { layout, indexBuffer } of this.#draws) {
            gl.deleteVertexArray(layout);
            gl.deleteBuffer(indexBuffer);
        }
        for (const buffer of [...this.#buffers.values(), ...Object.values(this.#instanceBuffers)]) {
            gl.deleteBuffer(buffer);
        }
    }

    /** @param {Attribute} lookup */
    #perSlot(lookup) {
        let found = this.#lookups.get(lookup);
        if (!found) {
            const slots = slotsOf(lookup);
            const values = Float32Array.from(slots, (slot) => (this.#payload.slotErrors?.[slot] ?? 0) / 255);
            found = { slots, heat: { size: 1, values } };
            this.#lookups.set(lookup, found);
        }
        return found;
    }

    /**
     * @param {import("./glb.js").Primitive} primitive
     * @param {import("./material.js").Material} material
     */
    #prepare(primitive, material) {
        const gl = this.#gl;
        const { attributes, indices } = primitive;
        const [lookup, uv_a, uv_b] = [this.#payload.manifest.lookup_uv, ...material.uvSets].map(
            (set) => attributes[`TEXCOORD_${set}`],
        );
        const { slots, heat } = this.#perSlot(lookup);
        const { POSITION: position, NORMAL: normal, TANGENT: tangent, COLOR_0: colour } = attributes;
        /** @type {Record<string, Attribute | undefined>} */
        const inputs = { position, normal, tangent, lookup, colour, uv_a, uv_b, heat };

        const layout = gl.createVertexArray();
        gl.bindVertexArray(layout);
        VERTEX_INPUTS.forEach((name, location) => {
            const attribute = inputs[name];
            if (!attribute) return;
            this.#buffers.set(attribute, this.#buffers.get(attribute) ?? createBuffer(gl, attribute.values));
            gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers.get(attribute) ?? null);
            gl.enableVertexAttribArray(location);
            gl.vertexAttribPointer(location, attribute.size, gl.FLOAT, false, 0, 0);
        });
        const { matrices, playing, fading } = this.#instanceBuffers;
        [matrices, matrices, matrices, matrices, playing, fading].forEach((buffer, i) => {
            const location = VERTEX_INPUTS.length + i;
            gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
            gl.enableVertexAttribArray(location);
            gl.vertexAttribPointer(location, 4, gl.FLOAT, false, i < 4 ? 64 : 16, i < 4 ? 16 * i : 0);
            gl.vertexAttribDivisor(location, 1);
        });
        const indexBuffer = gl.createBuffer();
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indexBuffer);
        const { slots: ordinary, effects } = this.#payload.manifest;
        const isParticle = slots[indices[0]] >= ordinary + (effects?.remesh?.slots ?? 0);
        const layer = material.blended ? (isParticle ? FAINT_PARTICLES : BLENDED) : OPAQUE;
        const hasHiddenBack = !material.doubleSided && !isClosed(primitive);
        return { layout, indexBuffer, material, indices, slots, layer, hasHiddenBack, count: 0 };
    }

    /**
     * Keeps the triangles of some slots. No triangle spans two parts, so its first corner decides.
     * @param {(slot: number) => boolean} isShown
     */
    showSlots(isShown) {
        const gl = this.#gl;
        this.triangles = 0;
        for (const draw of this.#draws) {
            const shown = draw.indices.filter((_, i) => isShown(draw.slots[draw.indices[i - (i % 3)]]));
            gl.bindVertexArray(draw.layout);
            gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, shown, gl.STATIC_DRAW);
            draw.count = shown.length;
            this.triangles += shown.length / 3;
        }
    }

    /** @param {import("../engines/web/batch.js").Batch} batch */
    upload(batch) {
        const gl = this.#gl;
        for (const name of /** @type {const} */ (["matrices", "playing", "fading"])) {
            gl.bindBuffer(gl.ARRAY_BUFFER, this.#instanceBuffers[name]);
            gl.bufferData(gl.ARRAY_BUFFER, batch[name], gl.STREAM_DRAW);
        }
    }

    /**
     * @param {import("./gl.js").Program} program
     * @param {number} instances
     * @param {boolean} backFaces whether to show the back of one-sided sheets, which engines hide
     */
    draw(program, instances, backFaces) {
        const gl = this.#gl;
        gl.vertexAttrib4f(VERTEX_INPUTS.indexOf("colour"), 1, 1, 1, 1);
        for (const { layout, material, layer, hasHiddenBack, count } of this.#draws) {
            program.use(material.uniforms);
            gl[material.doubleSided ? "disable" : "enable"](gl.CULL_FACE);
            gl.depthMask(layer !== FAINT_PARTICLES);
            gl.bindVertexArray(layout);
            if (backFaces && hasHiddenBack) {
                // A little further off, so that a face which was modelled as the other side still wins.
                gl.cullFace(gl.FRONT);
                gl.enable(gl.POLYGON_OFFSET_FILL);
                gl.drawElementsInstanced(gl.TRIANGLES, count, gl.UNSIGNED_INT, 0, instances);
                gl.disable(gl.POLYGON_OFFSET_FILL);
                gl.cullFace(gl.BACK);
            }
            gl.drawElementsInstanced(gl.TRIANGLES, count, gl.UNSIGNED_INT, 0, instances);
        }
        gl.depthMask(true);
    }
}
