import type { Material } from "@babylonjs/core/Materials/material.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Actor, BakeFiles, Crowd, LoadOptions, MaterialOptions } from "../web/types.js";

export interface BabylonCrowd extends Crowd {
    /** Moves the whole crowd. Actors are placed under it in the scene's own axes, of either hand. */
    readonly root: TransformNode;
    /** What is drawn. Give these to a shadow generator's `addShadowCaster`. */
    readonly meshes: readonly Mesh[];

    /** Plays on by `seconds`. Call it before each render; the active camera culls, and picks the levels of detail. */
    update(seconds: number): void;
    /** Makes a standard or PBR material of your own play the bake, for use on `meshes`. */
    animateMaterial<M extends Material>(material: M, options?: MaterialOptions): M;
    /** Puts `prop` under `root` and keeps it on the socket. Its own transform is then the grip. */
    attach(prop: TransformNode, actor: Actor, socket: string | number): void;
    /** Leaves a prop with no parent. Removing its actor does so too. */
    detach(prop: TransformNode): void;
    dispose(): void;
}

/** Loads a bake as a crowd with nobody in it yet, from the URL of NAME.bake.json or from NAME.files.js. */
export function loadCrowd(
    source: string | URL | BakeFiles,
    scene: Scene,
    options?: LoadOptions,
): Promise<BabylonCrowd>;
