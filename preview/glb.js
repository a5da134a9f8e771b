// Reads the meshes that meshkiln writes: GLB files of triangles under identity nodes, with plain accessors.

import { splitGlb } from "../engines/web/glb.js";

/**
 * @typedef {{size: number, values: Float32Array}} Attribute
 * @typedef {{attributes: Record<string, Attribute>, indices: Uint32Array, material: number | undefined}} Primitive
 */

/** @type {Record<string, number>} */
const ACCESSOR_SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
/** @type {Record<number, Uint8ArrayConstructor | Uint16ArrayConstructor | Uint32ArrayConstructor | Float32ArrayConstructor>} */
const COMPONENT_ARRAYS = { 5121: Uint8Array, 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array };

export class Glb {
    /** @type {Map<number, Attribute>} */
    #attributes = new Map();

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        const { json, binary } = splitGlb(bytes);
        this.json = json;
        this.binary = binary;
    }

    /** @param {number} index */
    bufferView(index) {
        const { byteOffset = 0, byteLength } = this.json.bufferViews[index];
        return this.binary.subarray(byteOffset, byteOffset + byteLength);
    }

    /** @param {number} index */
    #components(index) {
        const { bufferView, byteOffset = 0, componentType, count, type } = this.json.accessors[index];
        const Components = COMPONENT_ARRAYS[componentType];
        const itemBytes = ACCESSOR_SIZES[type] * Components.BYTES_PER_ELEMENT;
        const stride = this.json.bufferViews[bufferView].byteStride ?? itemBytes;
        const source = this.bufferView(bufferView).subarray(byteOffset);
        const packed = new Uint8Array(count * itemBytes);
        if (stride === itemBytes) packed.set(source.subarray(0, packed.length));
        for (let i = 0; stride !== itemBytes && i < count; i++) {
            packed.set(source.subarray(i * stride, i * stride + itemBytes), i * itemBytes);
        }
        return new Components(packed.buffer);
    }

    /**
     * Primitives that share an accessor get the same object.
     * @param {number} index
     */
    #attribute(index) {
        let attribute = this.#attributes.get(index);
        if (!attribute) {
            const { type, normalized } = this.json.accessors[index];
            const components = this.#components(index);
            const largest = 256 ** components.BYTES_PER_ELEMENT - 1;
            const values = new Float32Array(components);
            attribute = {
                size: ACCESSOR_SIZES[type],
                values: normalized ? values.map((v) => v / largest) : values,
            };
            this.#attributes.set(index, attribute);
        }
        return attribute;
    }

    /** @returns {Primitive[]} */
    primitives() {
        const all = this.json.meshes.flatMap((/** @type {any} */ mesh) => mesh.primitives);
        return all.map((/** @type {any} */ primitive) => {
            const named = Object.entries(primitive.attributes);
            const attributes = Object.fromEntries(
                named.map(([name, index]) => [name, this.#attribute(index)]),
            );
            const indices =
                primitive.indices === undefined
                    ? new Uint32Array(attributes.POSITION.values.length / 3).map((_, i) => i)
                    : new Uint32Array(this.#components(primitive.indices));
            return { attributes, indices, material: primitive.material };
        });
    }
}
