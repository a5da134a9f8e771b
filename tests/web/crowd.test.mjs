// The crowd, which the kits and the preview share. It needs no browser. The cases that every player runs are in
// tests/external/test_engine_players.py.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BatchedCrowd } from "../../engines/web/crowd.js";
import { readPicture } from "../../engines/web/images.js";
import { readManifest } from "../../engines/web/manifest.js";
import { convertClips } from "../../engines/web/transform.js";
import { thinnedCursors } from "../../preview/payload.js";

const HALF = Math.SQRT1_2;
const bounds = { min: [-1, 0, -1], max: [1, 2, 1] };
const stillRoot = { translation: Array(33).fill(0) };
const hand = (x) => ({ translation: Array.from({ length: 11 }, (_, frame) => [x, frame / 10, 0]).flat() });

/** Corner goes 1 m forward and turns left by a right angle. */
const manifest = {
    mesh: "a.glb",
    sockets: ["hand"],
    variants: [
        {
            name: "plain",
            mesh: "a.glb",
            lods: [
                { mesh: "a1.glb", error: 0.02 },
                { mesh: "a2.glb", error: 0.2 },
            ],
        },
        { name: "cloaked", mesh: "b.glb" },
    ],
    clips: [
        {
            name: "Idle",
            first_frame: 0,
            frame_count: 11,
            duration: 1,
            loop: true,
            steps: [],
            bounds,
            sockets: [hand(1)],
            root_motion: stillRoot,
        },
        {
            name: "Fall",
            first_frame: 16,
            frame_count: 11,
            duration: 2,
            loop: false,
            steps: [{ frame: 2, time: 0.45 }],
            bounds: { min: [-3, 0, -1], max: [1, 1, 1] },
            sockets: [hand(3)],
            root_motion: stillRoot,
        },
        {
            name: "Corner",
            first_frame: 27,
            frame_count: 2,
            duration: 1,
            loop: true,
            steps: [],
            bounds,
            root_motion: { translation: [0, 0, 0, 0, 0, 1], rotation: [0, 0, 0, 1, 0, HALF, 0, HALF] },
        },
    ],
};

function assertClose(actual, expected) {
    assert.ok(
        actual.length === expected.length && actual.every((value, i) => Math.abs(value - expected[i]) < 1e-5),
        `${actual} is not ${expected}`,
    );
}

function oneActor(options) {
    const crowd = new BatchedCrowd(manifest);
    const actor = crowd.add(options);
    const cursorsAfter = (seconds) => {
        crowd.advance(seconds);
        crowd.gather({});
        return [...crowd.batches[0].playing.subarray(0, 4), ...crowd.batches[0].fading.subarray(0, 3)];
    };
    return { crowd, actor, cursorsAfter };
}

test("a cross-fade plays both clips, and blends the sockets and the bounds", () => {
    const { crowd, actor, cursorsAfter } = oneActor({ clip: "Fall", position: [10, 0, 0] });
    actor.play("Idle", { fade: 1 });
    assertClose(cursorsAfter(0.25), [2, 3, 0.5, 0.75, 17, 18, 0.25]);
    assertClose(actor.socket("hand").slice(12, 15), [
        10 + 0.25 * 1 + 0.75 * 3,
        0.25 * 0.25 + 0.75 * 0.125,
        0,
    ]);
    assertClose([...crowd.batches[0].bounds.min, ...crowd.batches[0].bounds.max], [7, 0, -1, 11, 2, 1]);
    assert.equal(cursorsAfter(1)[3], 0);
    assert.equal(crowd.batches[0].bounds.min[0], 9);
});

test("root motion adds up over loops, however time is cut, and runs backwards", () => {
    for (const slices of [1, 2, 7]) {
        const { crowd, actor } = oneActor({ clip: "Corner", position: [5, 0, 0], scale: 2 });
        for (let i = 0; i < slices; i++) crowd.advance(2 / slices);
        assertClose(actor.matrix, [-2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -2, 0, 7, 0, 2, 1]);
        actor.speed = -1;
        crowd.advance(2);
        assertClose(actor.matrix.slice(8), [0, 0, 2, 0, 5, 0, 0, 1]);
        actor.rootMotion = false;
        crowd.advance(0.5);
        assertClose(actor.matrix.slice(12), [5, 0, 0, 1]);
    }
});

test("actors are sorted by outfit and distance, into batches that grow", () => {
    const crowd = new BatchedCrowd(manifest);
    for (const z of [5, 50, 500]) crowd.add({ position: [0, 0, z] });
    crowd.add({ position: [0, 0, 50], scale: 10 });
    crowd.add().visible = false;
    crowd.remove(crowd.add());
    for (let i = 0; i < 100; i++) crowd.add({ variant: "cloaked", position: [i, 0, 0] });
    crowd.gather({ eye: [0, 0, 0] });
    assert.deepEqual(
        crowd.batches.map((batch) => batch.count),
        [2, 1, 1, 100],
    );
    assert.deepEqual(
        [3, 99].map((i) => crowd.batches[3].matrices[16 * i + 12]),
        [3, 99],
    );
    crowd.gather({ fixedLevel: 1, isSeen: (box) => box.min[0] < 9 });
    assert.deepEqual(
        crowd.batches.map((batch) => batch.seen),
        [0, 4, 0, 10],
    );
    assert.equal(crowd.batches[3].count, 100);
});

test("without shaderTime, a script may keep an actor's matrix and write to it at any time", () => {
    const { crowd, actor, cursorsAfter } = oneActor({});
    const { matrix } = actor;
    for (const x of [1, 2, 3, 4]) {
        matrix[12] = x;
        cursorsAfter(0.1);
        assert.equal(crowd.batches[0].matrices[12], x);
    }
});

/** Two updates with no touch leave everyone idle. */
function idleCrowd(actors, view = {}) {
    const crowd = new BatchedCrowd(manifest, true);
    const update = (seconds) => {
        crowd.advance(seconds);
        crowd.gather(view);
        return crowd.batches.flatMap((batch) => batch.takeChanges());
    };
    const added = actors.map((options) => crowd.add(options));
    update(0);
    update(0);
    return { crowd, actors: added, update };
}

test("an idle actor is neither played nor uploaded, and still knows its time and sockets", (context) => {
    const { actors, update } = idleCrowd(Array.from({ length: 2000 }, (_, i) => ({ position: [i, 0, 0] })));
    const advance = context.mock.method(actors[0], "advance");
    assert.deepEqual(update(86400 * 30 + 0.25), []);
    assertClose([actors[0].time, actors[0].socket("hand")[13]], [0.25, 0.25]);
    assert.deepEqual(update(0.25), []);
    assert.equal(advance.mock.callCount(), 0);

    actors[0].matrix[13] = 5;
    assert.deepEqual(update(0.25), [[0, 256]]);
    assertClose([actors[0].time, actors[0].batch.matrices[16 * actors[0].instance + 13]], [0.75, 5]);
    assert.deepEqual(update(-0.5).at(-1), [0, 2000]);
    assertClose([actors[0].time, actors[1].time], [0.25, 0.25]);
});

test("actors of no size go idle too", () => {
    const { update } = idleCrowd(Array.from({ length: 2000 }, (_, i) => ({ position: [i, 0, 0], scale: 0 })));
    assert.deepEqual(update(1), []);
});

test("a clip's end is heard once, in the update that reaches it, idle or not", () => {
    const { crowd, actors, update } = idleCrowd([
        { clip: "Fall" },
        { clip: "Fall", speed: -2 },
        { clip: "Idle", speed: 0.8 },
        { clip: "Idle", speed: 0 },
    ]);
    const heard = [];
    let frame = 0;
    crowd.on("finished", (actor) => heard.push(`${frame} finished ${actors.indexOf(actor)}`));
    const stop = crowd.on("looped", (actor) => heard.push(`${frame} looped ${actors.indexOf(actor)}`));
    for (frame = 1; frame <= 100; frame++) update(0.03);
    stop();
    actors[0].play("Fall");
    for (const seconds of [0, 0, 9]) update(seconds);
    assert.deepEqual(heard, [
        "34 finished 1",
        "42 looped 2",
        "67 finished 0",
        "84 looped 2",
        "101 finished 0",
    ]);
    assert.throws(() => crowd.on("ended", stop), /no event "ended"/);
});

test("through any changes, each visible actor has one instance, and those in view come first", () => {
    let seed = 1;
    const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const somewhere = () => ({ position: [random(4000), 0, random(4000)], variant: random(2) });
    let edge = 2000;
    const view = { eye: [0, 0, 0], isSeen: (box) => box.min[0] < edge };
    const { crowd, update } = idleCrowd(Array.from({ length: 3000 }, somewhere), view);
    const changes = [
        (actor) => crowd.remove(actor),
        (actor) => actor.place(somewhere()),
        (actor) => actor.wear(random(2)),
        (actor) => (actor.visible = !actor.visible),
        () => crowd.add(somewhere()),
    ];
    const uploaded = crowd.batches.map((batch) => [...batch.matrices]);
    for (let round = 0; round < 12; round++) {
        const actors = [...crowd.actors];
        for (let i = 0; i < 40; i++) changes[random(changes.length)](actors[random(actors.length)]);
        [edge, view.eye[0]] = [random(4000), random(4000)];
        crowd.advance(0.1);
        crowd.gather(view);
        const drawn = crowd.batches.flatMap((batch, index) => {
            for (const [first, length] of batch.takeChanges()) {
                for (let at = 16 * first; at < 16 * (first + length); at++) {
                    uploaded[index][at] = batch.matrices[at];
                }
            }
            const places = Array.from({ length: batch.count }, (_, i) =>
                uploaded[index].slice(16 * i + 12, 16 * i + 15),
            );
            assert.ok(places.slice(batch.seen).every(([x]) => x >= edge));
            assert.ok(places.slice(0, batch.seen).every(([x]) => x < edge + 500));
            return places.map(String);
        });
        const visible = [...crowd.actors].filter((actor) => actor.visible);
        assert.deepEqual(
            drawn.sort(),
            visible.map((actor) => String(actor.values.matrix.slice(12, 15))).sort(),
        );
    }
    update(0);
    assert.deepEqual(update(0), []);
});

test("a mirrored bake walks the mirrored path", () => {
    const clips = convertClips(manifest.clips, [
        [-1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
    ]);
    const crowd = new BatchedCrowd({ ...manifest, clips });
    const actor = crowd.add({ clip: "Corner" });
    crowd.advance(2);
    assertClose(actor.matrix.slice(12, 15), [-1, 0, 1]);
    assertClose([clips[1].bounds.min[0], clips[1].bounds.max[0]], [-1, 3]);
});

test("thinned cursors land on the kept frames, and keep steps sharp", () => {
    const thinned = {
        clips: [
            { first_frame: 0, frame_count: 4 },
            { first_frame: 4, frame_count: 4 },
            { first_frame: 8, frame_count: 2 },
        ],
    };
    const cursors = new Float32Array([5, 6, 0, 0, 9, 10, 0.5, 0, 18, 19, 0, 0, 18, 19, 1, 0, 27, 28, 1, 0]);
    thinnedCursors(manifest, thinned, 4)(cursors, 5);
    assertClose(cursors, [1, 2, 0.25, 0, 2, 3, 0.75, 0, 4, 5, 0, 0, 4, 5, 1, 0, 8, 9, 1, 0]);
});

test("mistakes are named", async () => {
    const read = (json) => () =>
        readManifest(
            Buffer.from(JSON.stringify({ format: "meshkiln-bake", version: 1, requires: [], ...json })),
        );
    assert.throws(
        () => oneActor({ clip: "Wlak" }),
        /no clip "Wlak"; the bake has \["Idle","Fall","Corner"\]/,
    );
    assert.throws(() => oneActor({ variant: 2 }), /no variant 2/);
    assert.throws(read({ version: 2 }), /version 2/);
    assert.throws(read({ requires: ["bones", "wings"] }), /requires "wings"/);
    assert.throws(read({ format: "other" }), /not the manifest/);
    await assert.rejects(
        readPicture(Buffer.from("<!doctype html>"), "a.png"),
        /a\.png: neither an EXR nor a PNG/,
    );
});
