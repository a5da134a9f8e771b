// A bake as thin instances with Babylon.js's own materials, for its WebGL2 engine.

import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { ShadowDepthWrapper } from "@babylonjs/core/Materials/shadowDepthWrapper.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import "@babylonjs/core/Meshes/thinInstanceMesh.js";
import "@babylonjs/loaders/glTF/2.0/index.js";
import { INSTANCE_VECTORS } from "../web/batch.js";
import { frustumTest } from "../web/extent.js";
import { CrowdWithProps, fetchBake, isTinted, LOOKUP_ATTRIBUTE } from "../web/kit.js";
import { checkTextureSizes } from "../web/textures.js";
import { convertClips } from "../web/transform.js";
import { BakePlugin, createBabylonTexture } from "./plugin.js";

/** @import { AssetContainer, Mesh, Node, Scene } from "@babylonjs/core" */
/** @import { BabylonCrowd } from "./types.js" */
/** @import { Batch } from "../web/batch.js" */

// In a left-handed scene Babylon keeps a glTF mesh as it is, under a node that mirrors X.
const MIRROR_X = [
    [-1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
];

/**
 * @extends {CrowdWithProps<TransformNode>}
 * @implements {BabylonCrowd}
 */
class ThinInstanceCrowd extends CrowdWithProps {
    #player;
    #model;
    #batchMeshes;
    /** @type {Map<Mesh, Float32Array>} */
    #boundMatrices = new Map();
    /** @type {Matrix | undefined} The view and projection that the batches were sorted for. */
    #culledFor;

    /**
     * @param {import("../web/kit.js").Bake} bake
     * @param {AssetContainer} model
     * @param {Scene} scene
     */
    constructor({ manifest, textures, glsl, shaderTime }, model, scene) {
        const mirrored = !scene.useRightHandedSystem;
        super(
            mirrored ? { ...manifest, clips: convertClips(manifest.clips, MIRROR_X) } : manifest,
            shaderTime,
        );
        this.#player = {
            bake: { manifest, glsl },
            textures: textures.arrays.map((array) => createBabylonTexture(array, scene)),
            crowd: this,
        };
        this.#model = model;
        this.root = new TransformNode(manifest.mesh, scene);
        model.addAllToScene();
        model.meshes[0].parent = this.root;
        this.#batchMeshes = model.meshes[0].getChildren().map((node, i) => {
            this.batches[i].mirrored = mirrored;
            return this.#adopt(node, this.batches[i], manifest.lookup_uv);
        });
        this.meshes = this.#batchMeshes.flat();
        this.update(0);
    }

    /**
     * @param {Node} node
     * @param {Batch} batch
     * @param {number} lookupSet
     */
    #adopt(node, batch, lookupSet) {
        const meshes = /** @type {Mesh[]} */ (
            node.getChildMeshes().filter((mesh) => mesh.getTotalVertices() > 0)
        );
        for (const mesh of meshes) {
            const lookup = mesh.getVerticesData(`uv${lookupSet + 1}`);
            if (!lookup) {
                throw new Error(`the mesh has no UV set ${lookupSet}; Babylon.js reads those up to --uv 5`);
            }
            mesh.setVerticesData(LOOKUP_ATTRIBUTE, lookup, false, 2);
            mesh.doNotSyncBoundingInfo = true;
            mesh.receiveShadows = true;
            if (mesh.material) this.animateMaterial(mesh.material);
            this.#cull(mesh, batch);
        }
        return meshes;
    }

    /**
     * Shadow maps notify neither observable, and so draw every instance.
     * @param {Mesh} mesh
     * @param {Batch} batch
     */
    #cull(mesh, batch) {
        let count = 0;
        // A shadow's shader is made from the material's, which exists only once the mesh has been drawn.
        mesh.alwaysSelectAsActiveMesh = true;
        mesh.onBeforeRenderObservable.add(() => {
            count = mesh.thinInstanceCount;
            if (this.#culledFor?.equals(mesh.getScene().getTransformMatrix())) {
                mesh.thinInstanceCount = Math.max(batch.seen, 1);
            }
        });
        mesh.onAfterRenderObservable.add(() => (mesh.thinInstanceCount = count));
    }

    /** @type {BabylonCrowd["animateMaterial"]} */
    animateMaterial(material, options = {}) {
        if (material.pluginManager?.getPlugin("Meshkiln")) return material;
        new BakePlugin(material, this.#player, isTinted(this.#player.bake.manifest, material, options));
        material.shadowDepthWrapper = new ShadowDepthWrapper(material, material.getScene());
        return material;
    }

    /**
     * @param {Mesh} mesh
     * @param {Batch} batch
     * @param {[number, number][]} changes
     */
    #show(mesh, batch, changes) {
        // With no thin instances, Babylon would draw the mesh once.
        mesh.setEnabled(batch.count > 0);
        if (!batch.count) return;
        const isBound = this.#boundMatrices.get(mesh) === batch.matrices;
        this.#boundMatrices.set(mesh, batch.matrices);
        for (const name of /** @type {const} */ (["matrices", ...INSTANCE_VECTORS])) {
            const [kind, size] = name === "matrices" ? ["matrix", 16] : [`meshkiln_${name}`, 4];
            if (!isBound) mesh.thinInstanceSetBuffer(kind, batch[name], size, false);
            for (const [first, length] of isBound ? changes : []) {
                const changed = batch[name].subarray(size * first, size * (first + length));
                mesh.thinInstancePartialBufferUpdate(kind, changed, size * first);
            }
        }
        mesh.thinInstanceCount = batch.count;
        const [min, max] = [batch.bounds.min, batch.bounds.max].map((corner) => Vector3.FromArray(corner));
        if (batch.mirrored) [min.x, max.x] = [-max.x, -min.x];
        mesh.getBoundingInfo().reConstruct(min, max, mesh.computeWorldMatrix(true));
    }

    #view() {
        const camera = this.root.getScene().activeCamera;
        this.#culledFor = camera?.getViewMatrix().multiply(camera.getProjectionMatrix());
        if (!camera || !this.#culledFor) return {};
        const toWorld = this.root.computeWorldMatrix(true);
        return {
            eye: Vector3.TransformCoordinates(camera.globalPosition, Matrix.Invert(toWorld)).asArray(),
            isSeen: frustumTest(toWorld.multiply(this.#culledFor).asArray()),
        };
    }

    /** @param {number} seconds */
    update(seconds) {
        this.advance(seconds);
        this.gather(this.#view());
        this.batches.forEach((batch, i) => {
            const changes = batch.takeChanges();
            for (const mesh of this.#batchMeshes[i]) this.#show(mesh, batch, changes);
        });
        for (const [prop, { actor, socket }] of this.props) {
            const mount = /** @type {TransformNode | null} */ (prop.parent);
            mount?.setEnabled(actor.visible);
            mount?.setPreTransformMatrix(Matrix.FromArray(actor.socket(socket)));
        }
    }

    /** @type {BabylonCrowd["attach"]} */
    attach(prop, actor, socket) {
        this.detach(prop);
        super.attach(prop, actor, socket);
        prop.parent = new TransformNode("socket", this.root.getScene());
        prop.parent.parent = this.root;
    }

    /** @param {TransformNode} prop */
    detach(prop) {
        if (!this.props.has(prop)) return;
        const mount = prop.parent;
        prop.parent = null;
        mount?.dispose();
        super.detach(prop);
    }

    dispose() {
        for (const prop of this.props.keys()) this.detach(prop);
        for (const mesh of this.meshes) mesh.material?.shadowDepthWrapper?.dispose();
        for (const resource of [this.#model, ...this.#player.textures, this.root]) resource.dispose();
    }
}

/** @type {typeof import("./types.js").loadCrowd} */
export async function loadCrowd(source, scene, options = {}) {
    const engine = scene.getEngine();
    // The null engine of servers and tests has no canvas, and draws nothing in any case.
    if (engine.getRenderingCanvas() && /** @type {{webGLVersion?: number}} */ (engine).webGLVersion !== 2) {
        throw new Error(
            "a meshkiln crowd needs Babylon.js's Engine with WebGL2; it cannot use WebGPU or WebGL1",
        );
    }
    const bake = await fetchBake(source, options);
    checkTextureSizes(bake.textures, engine.getCaps().maxTextureSize);
    const model = await LoadAssetContainerAsync(bake.glb, scene, { pluginExtension: ".glb" });
    return new ThinInstanceCrowd(bake, model, scene);
}
