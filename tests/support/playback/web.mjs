// Drives the web kits' actor, as playback_cases.py describes.

import { readFileSync } from "node:fs";
import { CrowdActor } from "../../../engines/web/actor.js";

const [manifest, commands] = process.argv.slice(2).map((file) => readFileSync(file, "utf8"));
let actor;

function printState() {
    const [cursor, other, matrix] = [[], [], [...actor.matrix]];
    actor.playing.write(cursor, 0);
    actor.fading.write(other, 0);
    actor.place({});
    const socket = actor.socket(0);
    Object.assign(actor.matrix, matrix);
    const places = [matrix, socket].flatMap((m) => [...m.slice(12, 15), ...m.slice(8, 11)]);
    console.log("state", actor.time, ...cursor, ...other, actor.fade, Number(actor.finished), ...places);
}

const COMMANDS = {
    new: () => (actor = new CrowdActor({ ...JSON.parse(manifest), variants: ["default"] }, {})),
    speed: (speed) => (actor.speed = speed),
    play: (clip, fade) => actor.play(clip, { fade }),
    loop: (loop) => (actor.loop = Boolean(loop)),
    time: (time) => (actor.time = time),
    advance: (seconds) => {
        actor.advance(seconds);
        printState();
    },
};
for (const [word, ...values] of commands.split("\n").map((line) => line.split(" "))) {
    COMMANDS[word](...values.map(Number));
}
