// The arithmetic is three.js's. The rest records what it is given. tsc checks the kit's names against Cocos's own types.

import { Quaternion, Vector3, Vector4 } from "three";

export class Vec3 extends Vector3 {
    static fromArray = (out, values, at) => out.fromArray(values, at);
    static lerp = (out, a, b, t) => out.lerpVectors(a, b, t);
    static add = (out, a, b) => out.addVectors(a, b);
    static negate = (out, a) => out.copy(a).negate();
    static transformQuat = (out, a, q) => out.copy(a).applyQuaternion(q);
    static distance = (a, b) => a.distanceTo(b);
}

export class Quat extends Quaternion {
    static fromArray = (out, values, at) => out.fromArray(values, at);
    static dot = (a, b) => a.dot(b);
    static multiplyScalar = (out, a, k) => out.fromArray(a.toArray().map((value) => k * value));
    static lerp = (out, a, b, t) => out.fromArray(a.toArray().map((value, i) => value + t * (b.toArray()[i] - value)));
    static normalize = (out, a) => out.copy(a).normalize();
    static multiply = (out, a, b) => out.multiplyQuaternions(a, b);
    static conjugate = (out, a) => out.copy(a).conjugate();
}

export class Vec4 extends Vector4 {
    constructor(x = 0, y = 0, z = 0, w = 0) {
        super(x, y, z, w);
    }
}

export class Color {
    constructor(r, g, b) {
        Object.assign(this, { r, g, b });
    }
}

export class EventTarget {
    #listeners = [];
    on = (event, listener) => this.#listeners.push({ event, listener });
    hasEventListener = (event) => this.#listeners.some((each) => each.event === event);
    emit = (event, value) => this.#listeners.forEach((each) => each.event === event && each.listener(value));
}

export class System {
    static Priority = { LOW: 0 };
}

const systems = new Map();
export const director = {
    getSystem: (name) => systems.get(name),
    registerSystem: (name, system) => systems.set(name, system),
    tick: (seconds) => systems.forEach((system) => system.update(seconds)),
};

export const gfx = { AttributeName: { ATTR_COLOR: "a_color" } };

export class Node {
    static NodeSpace = { LOCAL: 0 };
    worldPosition = new Vec3();
    rotation = new Quat();
    scale = new Vec3(1, 1, 1);
    worldScale = this.scale;
    renderer = new MeshRenderer();
    getComponent = () => this.renderer;
    getComponentInChildren = this.getComponent;
    translate = (by) => this.worldPosition.add(by.clone().applyQuaternion(this.rotation));
    rotate = (by) => this.rotation.multiply(by);
    setRTS = (_, position) => this.worldPosition.copy(position);
}

export class MeshRenderer {
    static ShadowCastingMode = { ON: 1 };
    isValid = true;
    mesh = { struct: { primitives: [{ vertexBundelIndices: [0] }, { vertexBundelIndices: [0] }], vertexBundles: [{ attributes: [] }] } };
    sharedMaterials = [new Material(), new Material()];
    attributes = {};
    setInstancedAttribute = (name, value) => (this.attributes[name] = value);
}

export class Material {
    isValid = true;
    name = "";
    effectName = "builtin-standard";
    passes = [{ defines: {}, blendState: { targets: [{ blend: false }] } }];
    #properties = {};
    copy = (source, { defines }) => Object.assign(this.passes[0].defines, source.passes[0].defines, defines);
    setProperty = (name, value) => (this.#properties[name] = value);
    getProperty = (name) => this.#properties[name];
}

export class Component {
    node = new Node();
}

export class Camera extends Component {
    static ProjectionType = { ORTHO: 0 };
}

export const [EffectAsset, JsonAsset, Prefab, Texture2D] = [];
const ignore = () => {};
export const _decorator = { ccclass: () => ignore, property: (_, key) => (key ? undefined : ignore) };
