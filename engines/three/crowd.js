// A bake as instanced meshes in three.js. webgl.js and webgpu.js add what differs between its two renderers.

import {
    Box3,
    DataArrayTexture,
    FloatType,
    Group,
    HalfFloatType,
    Matrix4,
    PropertyBinding,
    Sphere,
    Vector2,
    Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { splitClock } from "../web/clock.js";
import { frustumTest } from "../web/extent.js";
import { CrowdWithProps, fetchBake, isTinted, LOOKUP_ATTRIBUTE } from "../web/kit.js";
import { samplerName } from "../web/shader.js";

/** @import * as THREE from "three" */
/** @import { ThreeCrowd } from "./types.js" */
/** @import { Batch } from "../web/batch.js" */

/**
 * @typedef {object} Player What a material needs to play a bake.
 * @property {import("../web/manifest.js").Manifest} manifest
 * @property {string} glsl
 * @property {Record<string, THREE.Texture>} textures by the names of their samplers
 * @property {THREE.Vector2} clock
 *
 * @typedef {THREE.Mesh & {boundingBox?: THREE.Box3 | null, boundingSphere?: THREE.Sphere | null}} CrowdMesh
 * @typedef {THREE.InstancedBufferAttribute | THREE.InstancedInterleavedBuffer} InstanceBuffer
 *
 * @typedef {object} Drawing How one kind of renderer draws a crowd.
 * @property {(renderer: any) => void} checkRenderer throws if it is of another kind
 * @property {(material: THREE.Material, tinted: boolean) => void} animate
 * @property {(geometry: THREE.BufferGeometry, material: THREE.Material) => CrowdMesh} createMesh
 * @property {(meshes: CrowdMesh[], batch: Batch) => InstanceBuffer[]} bind gives the meshes the batch's arrays
 * @property {(mesh: CrowdMesh, count: number) => void} setCount
 */

/** A mesh that is not drawn is not uploaded, so its ranges are joined once they are this many. */
const MOST_RANGES = 256;

/** @param {import("../web/textures.js").TextureArray} array */
function createThreeTexture({ texels, width, height, layers }) {
    const texture = new DataArrayTexture(texels, width, height, layers);
    if (texels instanceof Uint16Array) texture.type = HalfFloatType;
    if (texels instanceof Float32Array) texture.type = FloatType;
    texture.needsUpdate = true;
    return texture;
}

/**
 * GLTFLoader numbers equal names through all of a bake's meshes. These get the names that they would have alone.
 * @param {THREE.Object3D} node
 */
function namedPrimitives(node) {
    const name = PropertyBinding.sanitizeNodeName(node.userData.name ?? "");
    if (!node.children.length) return [Object.assign(node, { name })];
    return node.children.map((mesh, i) => Object.assign(mesh, { name: `${name}_${i + 1}` }));
}

/**
 * @param {InstanceBuffer} buffer
 * @param {[number, number][]} changes
 */
function uploadChanges(buffer, changes) {
    const size = buffer.array.length / buffer.count;
    for (const [first, length] of changes) buffer.addUpdateRange(size * first, size * length);
    if (buffer.updateRanges.length > MOST_RANGES) {
        buffer.clearUpdateRanges();
        buffer.addUpdateRange(0, buffer.array.length);
    }
    if (changes.length) buffer.needsUpdate = true;
}

/**
 * @extends {CrowdWithProps<THREE.Object3D>}
 * @implements {ThreeCrowd}
 */
class InstancedCrowd extends CrowdWithProps {
    object = new Group();
    /** @type {Player} */
    #player;
    #drawing;
    #meshes;
    /** @type {InstanceBuffer[][]} */
    #buffers = [];
    /** @type {WeakSet<THREE.Material>} */
    #animated = new WeakSet();
    /** @type {THREE.Matrix4 | undefined} From the crowd to clip space, as the batches were sorted. */
    #culledFor;

    /**
     * @param {import("../web/kit.js").Bake} bake
     * @param {THREE.Object3D[]} models one for each batch
     * @param {(player: Player) => Drawing} createDrawing
     */
    constructor({ manifest, textures: { arrays }, glsl, shaderTime }, models, createDrawing) {
        super(manifest, shaderTime);
        const textures = arrays.map((array) => [samplerName(array.name), createThreeTexture(array)]);
        this.#player = { manifest, glsl, textures: Object.fromEntries(textures), clock: new Vector2() };
        this.#drawing = createDrawing(this.#player);
        this.#meshes = models.map((model, i) =>
            model.children
                .flatMap(namedPrimitives)
                .map((mesh) => this.#instance(/** @type {any} */ (mesh), this.batches[i])),
        );
        this.object.add(...this.#meshes.flat());
        this.update(0);
    }

    /**
     * @param {THREE.Mesh<THREE.BufferGeometry, THREE.Material>} primitive
     * @param {Batch} batch
     */
    #instance({ geometry, material, name }, batch) {
        const set = this.#player.manifest.lookup_uv;
        const lookup = [`uv${set}`, `texcoord_${set}`].find((each) => geometry.hasAttribute(each));
        if (!lookup) throw new Error(`the mesh has lost its lookup, UV set ${set}`);
        geometry.setAttribute(LOOKUP_ATTRIBUTE, geometry.getAttribute(lookup));

        const mesh = this.#drawing.createMesh(geometry, this.animateMaterial(material));
        mesh.name = name;
        mesh.castShadow = mesh.receiveShadow = true;
        this.#cull(mesh, batch);
        return mesh;
    }

    /**
     * Only the view that `update` was given leaves instances out: a light's or a mirror's draws them all.
     * @param {CrowdMesh} mesh
     * @param {Batch} batch
     */
    #cull(mesh, batch) {
        /** @type {number[]} WebGPURenderer draws a shadow map in the middle of drawing the mesh. */
        const counts = [];
        mesh.onBeforeRender = (renderer, _scene, camera) => {
            this.#drawing.checkRenderer(renderer);
            counts.push(this.#culledFor?.equals(this.#toClip(camera)) ? batch.seen : batch.count);
            this.#drawing.setCount(mesh, counts[counts.length - 1]);
        };
        mesh.onAfterRender = () => {
            counts.pop();
            this.#drawing.setCount(mesh, counts.at(-1) ?? batch.count);
        };
    }

    /** @param {THREE.Camera} camera */
    #toClip({ projectionMatrix, matrixWorldInverse }) {
        return new Matrix4()
            .multiplyMatrices(projectionMatrix, matrixWorldInverse)
            .multiply(this.object.matrixWorld);
    }

    /** @type {ThreeCrowd["animateMaterial"]} */
    animateMaterial(material, options = {}) {
        if (this.#animated.has(material)) return material;
        this.#animated.add(material);
        this.#drawing.animate(material, isTinted(this.#player.manifest, material, options));
        material.needsUpdate = true;
        return material;
    }

    /**
     * @param {Batch} batch
     * @param {number} index
     */
    #show(batch, index) {
        const [meshes, changes] = [this.#meshes[index], batch.takeChanges()];
        if (this.#buffers[index]?.[0].array !== batch.matrices) {
            // This is the only way to free the buffers that are being replaced.
            for (const mesh of meshes) mesh.geometry.dispose();
            this.#buffers[index] = this.#drawing.bind(meshes, batch);
        }
        for (const buffer of this.#buffers[index]) uploadChanges(buffer, changes);
        for (const mesh of meshes) {
            this.#drawing.setCount(mesh, batch.count);
            mesh.boundingBox ??= new Box3();
            mesh.boundingBox.min.fromArray(batch.bounds.min);
            mesh.boundingBox.max.fromArray(batch.bounds.max);
            mesh.boundingBox.getBoundingSphere((mesh.boundingSphere ??= new Sphere()));
        }
    }

    /**
     * @param {number} seconds
     * @param {THREE.Camera} [camera]
     */
    update(seconds, camera) {
        this.advance(seconds);
        this.#player.clock.fromArray(splitClock(this.clock));
        // Finding the eye also brings the camera's and the crowd's matrices up to date.
        const eye = camera && this.object.worldToLocal(camera.getWorldPosition(new Vector3())).toArray();
        this.#culledFor = camera && this.#toClip(camera);
        this.gather({ eye, isSeen: this.#culledFor && frustumTest(this.#culledFor.elements) });
        this.batches.forEach((batch, i) => this.#show(batch, i));
        for (const [{ parent: mount }, { actor, socket }] of this.props) {
            if (!mount) continue;
            mount.visible = actor.visible;
            mount.matrix.fromArray(actor.socket(socket));
            mount.matrixWorldNeedsUpdate = true;
        }
    }

    /** @type {ThreeCrowd["attach"]} */
    attach(prop, actor, socket) {
        this.detach(prop);
        super.attach(prop, actor, socket);
        const mount = new Group().add(prop);
        mount.matrixAutoUpdate = false;
        this.object.add(mount);
    }

    /** @param {THREE.Object3D} prop */
    detach(prop) {
        if (this.props.has(prop)) prop.parent?.removeFromParent().clear();
        super.detach(prop);
    }

    dispose() {
        for (const prop of this.props.keys()) this.detach(prop);
        this.object.removeFromParent();
        for (const texture of Object.values(this.#player.textures)) texture.dispose();
        for (const mesh of this.#meshes.flat()) {
            const materials = [mesh.material, mesh.customDepthMaterial, mesh.customDistanceMaterial].flat();
            const maps = materials
                .flatMap((material) => Object.values(material ?? {}))
                .filter((value) => value?.isTexture);
            for (const resource of [...maps, ...materials, mesh.geometry, mesh]) resource?.dispose?.();
        }
    }
}

/**
 * @param {Parameters<typeof fetchBake>[0]} source
 * @param {import("../web/types.js").LoadOptions} options
 * @param {(player: Player) => Drawing} createDrawing
 */
export async function loadThreeCrowd(source, options, createDrawing) {
    const bake = await fetchBake(source, options);
    const model = await new GLTFLoader().parseAsync(/** @type {ArrayBuffer} */ (bake.glb.buffer), "");
    return new InstancedCrowd(bake, model.scene.children, createDrawing);
}
