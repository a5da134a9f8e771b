// Runs in the browser: one lit scene in three.js, which shows either a bake or three.js's own skinning.
// "engine" is three or three/webgpu.

import * as THREE from "engine";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { loadCrowd } from "kit";
import { castActors, createCanvas, EYE, playOn, snapshot, SUN, TARGET } from "./stage.js";

const createProp = () =>
    new THREE.Mesh(
        new THREE.BoxGeometry(0.5, 0.15, 0.15).translate(-0.25, 0, 0),
        new THREE.MeshBasicMaterial({ color: 0x00ffff }),
    );

/** An unlit material of the user's own, which shows an actor's custom numbers. */
function dressInCustomColor(crowd) {
    const { MeshBasicNodeMaterial, TSL } = { ...THREE };
    const material = new (MeshBasicNodeMaterial ?? THREE.MeshBasicMaterial)();
    if (TSL) material.colorNode = TSL.attribute("meshkiln_custom", "vec4");
    else {
        material.onBeforeCompile = (shader) => {
            shader.fragmentShader = shader.fragmentShader.replace(
                "vec4( diffuse, opacity )",
                "vMeshkilnCustom",
            );
        };
    }
    for (const mesh of crowd.object.children) mesh.material = crowd.animateMaterial(material);
}

async function createRenderer(forceWebGL) {
    const { WebGLRenderer, WebGPURenderer } = { ...THREE };
    if (!WebGPURenderer) return new WebGLRenderer({ canvas: createCanvas() });
    const renderer = await new WebGPURenderer({ canvas: createCanvas(), alpha: false, forceWebGL }).init();
    if (!forceWebGL && !renderer.backend.isWebGPUBackend) throw new Error("this browser has no WebGPU");
    return renderer;
}

export async function createStage({ lamp = false, forceWebGL = false }) {
    const renderer = await createRenderer(forceWebGL);
    renderer.info.autoReset = false;
    renderer.shadowMap.enabled = true;
    const camera = new THREE.PerspectiveCamera(40);
    camera.position.set(...EYE);
    camera.lookAt(...TARGET);
    const light = lamp ? new THREE.PointLight(0xffffff, 80) : new THREE.DirectionalLight(0xffffff, 2.5);
    light.position.set(...SUN);
    light.castShadow = true;
    light.shadow.normalBias = 0.05;
    light.shadow.mapSize.set(256, 256);
    const ground = new THREE.Mesh(
        new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2),
        new THREE.MeshLambertMaterial(),
    );
    ground.receiveShadow = true;
    const scene = new THREE.Scene().add(light, ground, new THREE.AmbientLight(0xffffff, 0.6));
    const crowds = new Map();
    const held = () => renderer.info.memory.geometries + renderer.info.memory.textures;
    let heldByCrowds = 0;

    async function render(objects, shadows) {
        // WebGPURenderer draws a shadow map once a frame.
        await new Promise(requestAnimationFrame);
        renderer.info.reset();
        for (const object of objects) {
            object.traverse((each) => Object.assign(each, { castShadow: shadows, receiveShadow: true }));
        }
        scene.add(...objects);
        renderer.render(scene, camera);
        scene.remove(...objects);
        return { picture: snapshot(renderer.domElement), triangles: renderer.info.render.triangles };
    }

    async function poseSource(url, { clip, time, position = [0, 0, 0], yaw = 0, scale = 1, socket }) {
        const { scene: model, animations } = await new GLTFLoader().loadAsync(url);
        const mixer = new THREE.AnimationMixer(model);
        if (clip) mixer.clipAction(THREE.AnimationClip.findByName(animations, clip)).play();
        mixer.setTime(time);
        model.position.set(...position);
        model.rotation.y = yaw;
        model.scale.setScalar(scale);
        if (socket) model.getObjectByName(socket).add(createProp());
        return model;
    }

    return {
        async showSource({ url, actors, shadows = true }) {
            return render(await Promise.all(actors.map((actor) => poseSource(url, actor))), shadows);
        },
        async showBake({
            url,
            actors,
            seconds = 0,
            lodTolerance = 0,
            culls = true,
            ownMaterial = false,
            shadows = true,
        }) {
            const heldBefore = held();
            if (!crowds.has(url)) {
                crowds.set(url, await loadCrowd(url, { shaderTime: url.endsWith("?idle") }));
            }
            const crowd = Object.assign(crowds.get(url), { lodTolerance });
            castActors(crowd, actors, (share) => crowd.update(share)).forEach((actor, i) => {
                actor.speed = 1;
                if (actors[i].socket) crowd.attach(createProp(), actor, actors[i].socket);
            });
            if (ownMaterial) dressInCustomColor(crowd);
            playOn((step) => crowd.update(step, culls ? camera : undefined), seconds);
            const result = await render([crowd.object], shadows);
            heldByCrowds += held() - heldBefore - (actors.some((actor) => actor.socket) ? 1 : 0);
            return result;
        },
        /** Changes the last actor of a crowd that has been shown, and shows it again with no culling. */
        showChange({ url, change }) {
            const crowd = crowds.get(url);
            Object.assign([...crowd.actors].at(-1), change);
            crowd.update(0);
            return render([crowd.object], true);
        },
        countMaterials: (url) => new Set(crowds.get(url).object.children.map((mesh) => mesh.material)).size,
        /** Returns how many of their geometries and textures are left on the GPU. */
        disposeCrowds() {
            const heldBefore = held();
            for (const crowd of crowds.values()) crowd.dispose();
            return heldByCrowds + held() - heldBefore;
        },
    };
}
