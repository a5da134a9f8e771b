import type { Camera, Group, Material, Object3D } from "three";
import type { Actor, BakeFiles, Crowd, LoadOptions, MaterialOptions } from "../web/types.js";

export interface ThreeCrowd extends Crowd {
    /** Add this to the scene. Its meshes cast and receive shadows. */
    readonly object: Group;

    /** Plays on by `seconds`. Call it before each render; the camera culls, and picks the levels of detail. */
    update(seconds: number, camera?: Camera): void;
    /** Makes a material of your own play the bake, for use on the meshes under `object`. */
    animateMaterial<M extends Material>(material: M, options?: MaterialOptions): M;
    /** Puts `prop` under `object` and keeps it on the socket. Its own transform is then the grip. */
    attach(prop: Object3D, actor: Actor, socket: string | number): void;
    /** Takes a prop out of the scene. Removing its actor does so too. */
    detach(prop: Object3D): void;
    dispose(): void;
}

/** Loads a bake as a crowd with nobody in it yet, from the URL of NAME.bake.json or from NAME.files.js. */
export function loadCrowd(source: string | URL | BakeFiles, options?: LoadOptions): Promise<ThreeCrowd>;
