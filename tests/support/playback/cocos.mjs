// Drives the Cocos kit's Playback, as playback_cases.py describes.

import { readFileSync } from "node:fs";
import { Vec3 } from "cc";
import { Placement, Playback } from "playback";

const [manifest, commands] = process.argv.slice(2).map((file) => readFileSync(file, "utf8"));
let playback, place;

function printState() {
    const [[a, b, blend, fade], other] = [playback.cursor, playback.otherCursor.slice(0, 3)];
    const places = [place, playback.socket(0)].flatMap(({ position, rotation, scale }) => [
        ...position,
        ...new Vec3(0, 0, scale.z).applyQuaternion(rotation),
    ]);
    console.log("state", playback.current.time, a, b, blend, ...other, fade, Number(playback.finished), ...places);
}

const COMMANDS = {
    new: () => ([playback, place] = [new Playback(JSON.parse(manifest)), new Placement()]),
    speed: (speed) => (playback.current.speed = speed),
    play: (clip, fade) => playback.play(clip, fade),
    loop: (loop) => (playback.current.loop = Boolean(loop)),
    time: (time) => (playback.current.time = time),
    advance: (seconds) => {
        place.append(playback.advance(seconds));
        printState();
    },
};
for (const [word, ...values] of commands.split("\n").map((line) => line.split(" "))) {
    COMMANDS[word](...values.map(Number));
}
