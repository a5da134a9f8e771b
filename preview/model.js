// One of a bake's meshes on the GPU, drawn once for each instance of a batch.

import { createBuffer } from "./gl.js";
import { Materials } from "./material.js";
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
     * @param {import("./glb.js").Glb} glb
     * @param {(import("./material.js").MaterialImage | undefined)[]} images
     * @param {import("./payload.js").Payload} payload
     */
    constructor(gl, glb, images, payload) {
        this.#gl = gl;
        this.#payload = payload;
        this.images = images;
        this.#instanceBuffers = {
            matrices: gl.createBuffer(),
            playing: gl.createBuffer(),
            fading: gl.createBuffer(),
        };
        const materials = new Materials(gl, glb, images);
        this.#draws = glb
            .primitives()
            .map((primitive) => this.#prepare(primitive, materials.get(primitive.material)));
        this.#draws.sort((a, b) => a.layer - b.layer);
        this.showSlots(() => true);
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
    #prepare({ attributes, indices }, material) {
        const gl = this.#gl;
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
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
        const { slots: ordinary, effects } = this.#payload.manifest;
        const isParticle = slots[indices[0]] >= ordinary + (effects?.remesh?.slots ?? 0);
        const layer = material.blended ? (isParticle ? FAINT_PARTICLES : BLENDED) : OPAQUE;
        return { layout, material, indices, slots, layer, count: 0 };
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
     */
    draw(program, instances) {
        const gl = this.#gl;
        gl.vertexAttrib4f(VERTEX_INPUTS.indexOf("colour"), 1, 1, 1, 1);
        for (const { layout, material, layer, count } of this.#draws) {
            program.use(material.uniforms);
            gl[material.doubleSided ? "disable" : "enable"](gl.CULL_FACE);
            gl.depthMask(layer !== FAINT_PARTICLES);
            gl.bindVertexArray(layout);
            gl.drawElementsInstanced(gl.TRIANGLES, count, gl.UNSIGNED_INT, 0, instances);
        }
        gl.depthMask(true);
    }
}
