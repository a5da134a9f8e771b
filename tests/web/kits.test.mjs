// The written kits in their engines. Each picture is compared with that engine's own skinning of the source.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { build } from "esbuild";
import { Matrix4 } from "three";
import ts from "typescript";
import { meshkiln } from "./support/browser.mjs";
import { writeFigure } from "./support/figure.mjs";
import { countDifferences, countPixels } from "./support/pictures.mjs";
import { assertDifferent, assertSame, KITS, openTheatre } from "./support/stages.mjs";

const { page, scratch, errors, close, bundle, openStage } = await openTheatre();
const figure = writeFigure(path.join(scratch, "figure.gltf"));
const sleeve = writeFigure(path.join(scratch, "sleeve.gltf"), { garment: true });
after(close);

const SOURCE = "figure.gltf";
const DAY = 86400;

const PAIR = [
    { clip: "Sway", time: 0.42, position: [-0.4, 0, 0.9] },
    { clip: "Stride", time: 0.35, position: [0.7, 0, -0.6], yaw: -Math.PI / 2 },
];

const BAKES = {
    vertex: ["--mode", "vertex", "--tangents", "--max-size", 64],
    bone: ["--mode", "bone", "--precision", "split16"],
    team: ["--mode", "bone", "--precision", "split16", "--tint", "cloth"],
    crowd: [
        "--root-motion",
        "--socket",
        "joint5",
        "--lods",
        1,
        "--variant",
        "bare=",
        "--variant",
        `sleeved=${sleeve}`,
    ],
};

for (const target of ["three", "babylon"]) {
    const folder = path.join(scratch, target);
    for (const [name, flags] of Object.entries(BAKES)) {
        meshkiln(
            "bake",
            figure,
            "-o",
            folder,
            "--name",
            name,
            "--target",
            target,
            "--no-preview",
            "--fps",
            30,
            ...flags,
        );
    }
}

for (const [kit, otherScene] of [
    ["three", { lamp: true }],
    ["three-webgpu", { forceWebGL: true }],
    ["babylon", { rightHanded: true }],
]) {
    describe(kit, () => {
        let stage;
        before(async () => {
            await bundle(kit, "vertex");
            stage = await openStage(kit, {});
        });

        test("both modes match the engine's skinning, with shadows and a turned instance", async (context) => {
            const truth = await stage.source(SOURCE, PAIR);
            assertDifferent(truth, await stage.source(SOURCE, PAIR, { shadows: false }));
            assertSame(context, await stage.bake("vertex", PAIR), truth);
            assertSame(context, await stage.bake("bone", PAIR), truth);
            assertDifferent(await stage.bake("bone", PAIR, { seconds: 0.2 }), truth);
        });

        test(`so they do with ${Object.keys(otherScene)}`, async (context) => {
            const other = await openStage(kit, otherScene);
            assertSame(context, await other.bake("vertex", PAIR), await other.source(SOURCE, PAIR));
        });

        test("root motion carries the actor, and a prop follows its socket", async (context) => {
            const actor = { clip: "Stride", position: [0.3, 0, -0.5], yaw: -0.7, socket: "joint5" };
            const truth = await stage.source(SOURCE, [{ ...actor, time: 0.5 }]);
            assertSame(context, await stage.bake("crowd", [{ ...actor, time: 0 }], { seconds: 0.5 }), truth);
        });

        test("a cross-fade passes from one pose to the other", async (context) => {
            const [from, to] = [
                { clip: "Sway", time: 0.5 },
                { clip: "Stride", time: 0.4 },
            ];
            const at = (share) => stage.bake("vertex", [{ ...from, then: { ...to, share } }]);
            const [start, middle, end] = [await at(0.0001), await at(0.5), await at(0.9999)];
            assertSame(context, start, await stage.bake("vertex", [from]));
            assertSame(context, end, await stage.bake("vertex", [to]));
            assertDifferent(middle, start);
            assertDifferent(middle, end);
        });

        test("bounds follow the animation, and the buffers grow with the crowd", async (context) => {
            const offstage = Array.from({ length: 40 }, (_, i) => ({ position: [60 + i, 0, 0] }));
            assertSame(
                context,
                await stage.bake("bone", [...offstage, ...PAIR]),
                await stage.bake("bone", PAIR),
            );
            const empty = await stage.bake("bone", []);
            const entering = { clip: "Stride", time: 0.79, position: [-3.1, 0, 0.6], yaw: Math.PI / 2 };
            assertDifferent(await stage.bake("bone", [entering]), empty);
        });

        test("distance picks a simpler mesh, and each actor has its outfit", async (context) => {
            const still = [{ clip: "Sway", time: 0.3 }];
            const [fine, coarse] = [
                await stage.bake("crowd", still),
                await stage.bake("crowd", still, { lodTolerance: 1 }),
            ];
            assert.ok(
                coarse.triangles < 0.8 * fine.triangles,
                `${coarse.triangles} of ${fine.triangles} triangles`,
            );
            const two = [PAIR[0], { ...PAIR[0], position: [0.9, 0, 0] }];
            const bare = await stage.bake("crowd", two);
            assertSame(context, bare, await stage.bake("bone", two));
            assertDifferent(await stage.bake("crowd", [two[0], { ...two[1], variant: "sleeved" }]), bare);
        });

        test("outfits and levels of detail share their materials, and each file is fetched once", async () => {
            const fetched = [];
            const note = (request) =>
                fetched.push(decodeURIComponent(request.url()).split(`/${KITS[kit]}/`)[1]);
            page.on("request", note);
            await stage.bake("crowd?again", []);
            page.off("request", note);
            assert.equal(await stage.countMaterials("crowd?again"), 2);
            const { files } = JSON.parse(readFileSync(path.join(scratch, KITS[kit], "crowd.bake.json")));
            const data = files.filter((name) => /\.(glb|png|exr)$/.test(name));
            assert.ok(
                data.some((name) => !/\.(glb|position\.exr|normal\.png)$/.test(name)),
                "no image",
            );
            assert.deepEqual(fetched.filter(Boolean).sort(), ["crowd.bake.json?again", ...data].sort());
        });

        test("the shader keeps the time of idle actors, for days", async (context) => {
            const actors = [
                { ...PAIR[0], loop: true },
                { ...PAIR[1], loop: true },
            ];
            const seconds = 30 * DAY + 0.13;
            const truth = await stage.bake("bone", actors, { seconds });
            assertDifferent(truth, await stage.bake("bone", actors));
            assertSame(context, await stage.bake("bone?idle", actors, { seconds }), truth);
            const once = [
                { ...PAIR[0], time: 0, loop: false },
                { clip: "Snap", time: 0 },
            ];
            assertSame(
                context,
                await stage.bake("bone?idle", once, { seconds: 0.249 }),
                await stage.bake("bone", once, { seconds: 0.249 }),
            );
        });

        test("a change to one of many idle actors reaches the GPU", async (context) => {
            const specks = Array(300).fill({ scale: 1e-4 });
            const [matrix, time, tint] = [new Matrix4().setPosition(1, 0, 0).elements, 0.1, [0, 1, 0]];
            await stage.bake("bone?idle", [...specks, PAIR[0]], { culls: false });
            const changed = await stage.change("bone?idle", { matrix, time, tint });
            assertSame(
                context,
                changed,
                await stage.bake("bone", [{ clip: "Sway", position: [1, 0, 0], time, tint }]),
            );
        });

        test("an actor out of view is not drawn, but its shadow is", async (context) => {
            const hidden = { position: [kit === "babylon" ? 2.4 : -2.4, 3.4, 1.2] }; // below the sun
            const ground = await stage.bake("bone", [PAIR[0]]);
            const all = await stage.bake("bone", [hidden, PAIR[0]], { culls: false });
            const culled = await stage.bake("bone", [hidden, PAIR[0]]);
            assert.ok(countDifferences(culled, ground) > 60, "no shadow");
            assertSame(context, culled, all);
            assert.equal(2 * (culled.triangles - ground.triangles), all.triangles - ground.triangles);
        });

        test("each actor has its tint, on all materials or on those named, and its opacity", async (context) => {
            const [empty, plain] = [await stage.bake("bone", []), await stage.bake("bone", [PAIR[0]])];
            const black = [{ ...PAIR[0], tint: [0, 0, 0] }];
            const [all, named] = [await stage.bake("bone", black), await stage.bake("team", black)];
            assert.ok(countDifferences(named, plain) > 60 && countDifferences(named, all) > 60);
            const half = await stage.bake("bone", [{ ...PAIR[0], opacity: 0.5 }]);
            assertDifferent(half, plain);
            assertDifferent(half, empty);
            assertSame(context, await stage.bake("bone", [PAIR[0], { ...PAIR[1], opacity: 0 }]), plain);
        });

        test("a material of the user's own plays the bake and gets each actor's four numbers", async () => {
            const actors = [
                { ...PAIR[0], custom: [1, 0, 1, 1] },
                { ...PAIR[1], custom: [0, 1, 0, 1] },
            ];
            const picture = await stage.bake("bone?own", actors, { ownMaterial: true });
            assert.ok(countPixels(picture, (red, green, blue) => red > 250 && green < 5 && blue > 250) > 100);
            assert.ok(countPixels(picture, (red, green, blue) => red < 5 && green > 250 && blue < 5) > 100);
            assertDifferent(picture, await stage.bake("bone?own", actors, { seconds: 0.2 }));
        });

        test("a missing bake is an error, and a disposed crowd leaves nothing behind", async () => {
            await assert.rejects(stage.bake("absent", []), /absent\.bake\.json: 404/);
            errors.length = 0;
            assert.equal(await stage.dispose(), 0);
        });
    });
}

test("a three.js crowd throws in the other renderer, and names the module for it", async () => {
    for (const [kit, engine, advice] of [
        ["three", "three/webgpu", /import NAME\.three-webgpu\.js/],
        ["three-webgpu", "three", /import NAME\.three\.js/],
    ]) {
        await bundle(kit, "vertex", engine);
        await assert.rejects((await openStage(kit, {})).bake("bone", PAIR), advice);
    }
});

test("Babylon.js's other engines are refused", async () => {
    writeFileSync(
        path.join(scratch, "refused.js"),
        `import { loadCrowd } from "./babylon/vertex.babylon.js";
        const engine = { isWebGPU: true, getRenderingCanvas: () => ({}) };
        await loadCrowd("babylon/bone.bake.json", { getEngine: () => engine });`,
    );
    await build({
        entryPoints: [path.join(scratch, "refused.js")],
        outfile: path.join(scratch, "refused.mjs"),
        bundle: true,
        format: "esm",
    });
    await assert.rejects(
        page.evaluate(() => import("/scratch/refused.mjs")),
        /cannot use WebGPU/,
    );
});

test("the written types accept right use and refuse wrong use", () => {
    const file = path.join(scratch, "use.ts");
    writeFileSync(
        file,
        `import * as three from "./three/vertex.three.js";
        import * as babylon from "./babylon/vertex.babylon.js";
        import * as webgpu from "./three/vertex.three-webgpu.js";
        import files from "./three/vertex.files.js";
        (await webgpu.loadCrowd(files, { shaderTime: true })).on("finished", (each) => (each.tint = [1, 0, 0]));
        declare const scene: Parameters<typeof babylon.loadCrowd>[1];
        const crowds = [await three.loadCrowd("a.bake.json"), await babylon.loadCrowd("a.bake.json", scene)] as const;
        const actor: three.Actor = crowds[0].add({ clip: "Run", position: [0, 0, 0] });
        crowds[0].object.position.set(0, 1, 0);
        crowds[1].meshes[0].receiveShadows = actor.finished;
        // @ts-expect-error
        actor.play("Run", { fade: "slow" });
        // @ts-expect-error
        crowds[1].root.nothing;`,
    );
    const options = {
        strict: true,
        noEmit: true,
        skipLibCheck: true,
        types: [],
        target: ts.ScriptTarget.ES2022,
        module: ts.ModuleKind.Preserve,
    };
    const problems = ts.getPreEmitDiagnostics(ts.createProgram([file], options));
    assert.deepEqual(
        problems.map((problem) => ts.flattenDiagnosticMessageText(problem.messageText, "\n")),
        [],
    );
});
