// Runs in the browser: one lit scene in Babylon.js, which shows either a bake or Babylon's own skinning.

import "@babylonjs/core/Animations/animatable.js";
import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { MaterialPluginBase } from "@babylonjs/core/Materials/materialPluginBase.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Scene } from "@babylonjs/core/scene.js";
import { loadCrowd } from "kit";
import { castActors, createCanvas, EYE, playOn, snapshot, SUN, TARGET } from "./stage.js";

function createScene(rightHanded) {
    const scene = new Scene(new Engine(createCanvas(), false));
    scene.useRightHandedSystem = rightHanded;
    const inScene = ([x, y, z]) => new Vector3(rightHanded ? x : -x, y, z);
    new TargetCamera("camera", inScene(EYE), scene).setTarget(inScene(TARGET));
    new HemisphericLight("sky", Vector3.Up(), scene).intensity = 0.3;
    const sun = new DirectionalLight("sun", inScene(SUN).negate(), scene);
    Object.assign(sun, {
        position: inScene(SUN),
        shadowFrustumSize: 6,
        shadowMinZ: 1,
        shadowMaxZ: 12,
        intensity: 0.9,
    });
    Object.assign(CreateGround("ground", { width: 9, height: 9 }, scene), {
        receiveShadows: true,
        material: new StandardMaterial("grey", scene),
    });
    const shadows = Object.assign(new ShadowGenerator(256, sun), {
        usePercentageCloserFiltering: true,
        bias: 0.01,
    });
    return { scene, shadowMap: shadows.getShadowMap() };
}

/** A material of the user's own, which shows an actor's custom numbers. */
function dressInCustomColor(crowd, scene) {
    const material = new StandardMaterial("own", scene);
    class CustomColor extends MaterialPluginBase {
        getCustomCode(stage) {
            return stage === "fragment"
                ? { CUSTOM_FRAGMENT_BEFORE_FRAGCOLOR: "color = vMeshkilnCustom;" }
                : null;
        }
    }
    new CustomColor(material, "CustomColor", 200, {}, true, true);
    for (const mesh of crowd.meshes) mesh.material = crowd.animateMaterial(material);
}

export function createStage({ rightHanded = false }) {
    const { scene, shadowMap } = createScene(rightHanded);
    const glowing = Object.assign(new StandardMaterial("prop", scene), { disableLighting: true });
    glowing.emissiveColor.set(0, 1, 1);
    const crowds = new Map();
    const sourceMaterials = new Map();

    /** The side is that of the prop's own X: a bone of a glTF in a left-handed scene is mirrored. */
    function createProp(side) {
        const prop = Object.assign(CreateBox("prop", { width: 0.5, height: 0.15, depth: 0.15 }, scene), {
            material: glowing,
        });
        prop.position.x = -0.25 * side;
        return prop;
    }

    async function render(root, shadows) {
        const meshes = root
            .getChildMeshes()
            .filter((mesh) => mesh.getTotalVertices() > 0 && mesh.name !== "prop");
        for (const mesh of meshes) mesh.receiveShadows = true;
        // Materials that were compiled for an empty list take no shadows.
        if (shadows && !shadowMap.renderList.length) {
            scene.markAllMaterialsAsDirty(StandardMaterial.LightDirtyFlag);
        }
        shadowMap.renderList = shadows ? meshes : [];
        await scene.whenReadyAsync(true);
        let triangles = 0;
        const engine = scene.getEngine();
        engine.drawElementsType = function (mode, start, indices, instances) {
            triangles += (indices / 3) * (instances || 1);
            Engine.prototype.drawElementsType.call(this, mode, start, indices, instances);
        };
        scene.render();
        const result = { picture: snapshot(engine.getRenderingCanvas()), triangles };
        root.setEnabled(false);
        return result;
    }

    async function poseSource(url, { clip, time, position = [0, 0, 0], yaw = 0, scale = 1, socket }) {
        const model = await ImportMeshAsync(url, scene, {
            pluginOptions: { gltf: { animationStartMode: 0 } },
        });
        const group = model.animationGroups.find((each) => each.name === clip);
        group
            ?.start()
            .pause()
            .goToFrame(60 * time);
        const holder = new TransformNode("holder", scene);
        model.meshes[0].parent = holder;
        holder.position.set(...position);
        holder.rotation.y = yaw;
        holder.scaling.setAll(scale);
        for (const mesh of model.meshes.filter((each) => each.material)) {
            const key = url + mesh.material.name;
            if (!sourceMaterials.has(key)) sourceMaterials.set(key, mesh.material);
            mesh.material = sourceMaterials.get(key);
        }
        if (socket) createProp(1).parent = model.transformNodes.find((node) => node.name === socket);
        return holder;
    }

    return {
        async showSource({ url, actors, shadows = true }) {
            const root = new TransformNode("sources", scene);
            for (const actor of actors) (await poseSource(url, actor)).parent = root;
            return render(root, shadows);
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
            if (!crowds.has(url)) {
                crowds.set(url, await loadCrowd(url, scene, { shaderTime: url.endsWith("?idle") }));
            }
            const crowd = Object.assign(crowds.get(url), { lodTolerance });
            for (const prop of crowd.props.keys()) prop.setEnabled(false);
            castActors(crowd, actors, (share) => crowd.update(share)).forEach((actor, i) => {
                actor.speed = 1;
                if (actors[i].socket) crowd.attach(createProp(rightHanded ? 1 : -1), actor, actors[i].socket);
            });
            crowd.root.setEnabled(true);
            if (ownMaterial) dressInCustomColor(crowd, scene);
            const camera = scene.activeCamera;
            if (!culls) scene.activeCamera = null;
            playOn((step) => crowd.update(step), seconds);
            scene.activeCamera = camera;
            return render(crowd.root, shadows);
        },
        /** Changes the last actor of a crowd that has been shown, and shows it again with no culling. */
        showChange({ url, change }) {
            const [crowd, camera] = [crowds.get(url), scene.activeCamera];
            Object.assign([...crowd.actors].at(-1), change);
            crowd.root.setEnabled(true);
            scene.activeCamera = null;
            crowd.update(0);
            scene.activeCamera = camera;
            return render(crowd.root, true);
        },
        countMaterials: (url) => new Set(crowds.get(url).meshes.map((mesh) => mesh.material)).size,
        /** Returns how many of their meshes are left in the scene. */
        disposeCrowds() {
            const meshes = [...crowds.values()].flatMap((crowd) => crowd.meshes);
            for (const crowd of crowds.values()) crowd.dispose();
            return meshes.filter((mesh) => scene.meshes.includes(mesh)).length;
        },
    };
}
