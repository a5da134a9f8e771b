// Plays the manifest on standard input, as test_engine_players.py describes, and prints what it sees.

import { readFileSync } from "node:fs";
import { Camera, director, Material, Node } from "cc";
import { Playback, Playhead } from "playback";
import { KitPlayer } from "player";

const models = Array.from({ length: 4 }, () => ({ data: new Node() }));
const json = JSON.parse(readFileSync(0));
const print = (name, values) => console.log(name, ...values);
let player, renderer;

function spawn(settings, Player = KitPlayer) {
    player = Object.assign(new Player(), { manifest: { json }, effect: {}, models }, settings);
    ({ renderer } = player.node);
    player.onLoad();
    player.onEnable();
}

function frames(count, seconds) {
    for (let i = 0; i < count; i++) director.tick(seconds);
}

function printVectors(name) {
    const { x: clock, y: period } = renderer.sharedMaterials[0].getProperty("meshkiln_clock");
    for (const key of ["cursor", "other", "custom"]) print(`${name}.${key}`, renderer.attributes[`a_meshkiln_${key}`] ?? []);
    print(`${name}.tint`, renderer.attributes.a_meshkiln_shade.map((value) => 1 - value));
    print(`${name}.clock`, [clock, period]);
}

function tick(name, seconds) {
    director.tick(seconds);
    printVectors(name);
    print(`${name}.position`, player.node.worldPosition);
    print(`${name}.socket`, player.props[0].worldPosition);
    print(`${name}.finished`, [Number(player.playback.finished)]);
}

spawn({ props: [new Node()] });
tick("start", 0.25);
tick("laps", 2);
player.speed = -1;
tick("back", 1.25);
player.speed = 1;
player.play("Jump", 1);
tick("fading", 0.5);
tick("jumped", 0.25);
tick("over", 5);

player.camera = new Camera();
player.camera.node.worldPosition.y = 100;
player.wear("armoured");
director.tick(0);
print("far.model", [models.findIndex(({ data }) => data.renderer.mesh === renderer.mesh)]);
print("far.min", renderer.mesh.struct.minPosition);
print("far.max", renderer.mesh.struct.maxPosition);
player.onDisable();

const own = new Material();
own.passes[0].defines.USE_INSTANCING = true;
spawn({ applyRootMotion: false, materials: [null, own] });
frames(3, 0.125);
const { advance } = player.playback;
let steps = 0;
player.playback.advance = (seconds) => (steps++, advance.call(player.playback, seconds));
director.tick(0.25);
print("asleep.uploads", [steps]);
printVectors("asleep");
frames(4320, 60);
frames(3, 0.0625);
printVectors("days");

Object.assign(player.tint, { g: 0, b: 0 });
player.opacity = 0.5;
player.custom.w = 7;
director.tick(0.0625);
printVectors("touched");
print("own.materials", renderer.sharedMaterials.map((material) => Number(material === own)));

let frame;
const ends = [];
player.on("looped", () => ends.push(frame));
player.on("finished", () => ends.push(-frame));
for (frame = 1; frame <= 60; frame++) {
    if (frame === 21) player.play("Jump");
    director.tick(0.09375);
}
print("ends.frames", ends);

player.play("Walk");
const kept = player.playback.current;
frames(3, 0.0625);
kept.time += 0.1875;
frames(3, 0);
player.onDisable();
printVectors("disabled");

// Scripts may replace a sleeper's playhead or playback, or fill a list of props that they have kept.
const printCursor = (name) => print(name, renderer.attributes.a_meshkiln_cursor);
spawn({ applyRootMotion: false });
print("plain.hooks", [Number(Boolean(player.lateUpdate))]);
const { playback, props } = player;
frames(3, 0.125);
playback.current = new Playhead(json.clips[0], 1, true);
frames(3, 0.125);
printCursor("replaced.playhead");
player.play("Walk");
frames(3, 0.125);
props.push(new Node());
frames(2, 0);
print("kept.prop", props[0].worldPosition);
props.pop();
frames(2, 0);
player.playback = new Playback(json);
frames(3, 0.125);
printCursor("replaced.playback");
player.onDisable();

class Slow extends KitPlayer {
    speed = 2;
    step() {}
    lateUpdate(seconds) {
        super.lateUpdate(seconds / 4);
    }
}
class Pooled extends KitPlayer {
    onEnable() {}
}
for (const [name, Player] of Object.entries({ slow: Slow, pooled: Pooled })) {
    spawn({ applyRootMotion: false }, Player);
    for (let i = 0; i < 6; i++) {
        director.tick(0.125);
        player.lateUpdate(0.125);
    }
    printCursor(`subclass.${name}`);
}

const [coat, skin] = [new Material(), new Material()];
Object.assign(coat, { name: "Coat", effectName: "builtin-unlit" }).passes[0].defines.USE_TEXTURE = true;
models[0].data.renderer.sharedMaterials = [coat, skin];
json.tinted = ["Coat"];
spawn({});
director.tick(0);
for (const define of ["USE_TINT", "IS_UNLIT", "USE_ALBEDO_MAP"]) {
    print(`defines.${define}`, renderer.sharedMaterials.map(({ passes }) => Number(passes[0].defines[define] ?? false)));
}
