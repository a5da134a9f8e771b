import {
    _decorator, Camera, Color, Component, EffectAsset, EventTarget, JsonAsset, Material, MeshRenderer, Node, Prefab,
    Texture2D, Vec3, Vec4,
} from "cc";
import { adopt, convert } from "./__ID__Materials";
import { findNamed, Playback } from "./__ID__Playback";
import type { Manifest, Variant } from "./__ID__Playback";
import { stage } from "./__ID__Stage";
import type { Performer } from "./__ID__Stage";

const { ccclass, property } = _decorator;

/** A clip that plays once has reached its end, or one that loops has started again. */
export type PlayerEvent = "finished" | "looped";

// Cocos's shaders take the square for sRGB's curve.
const shadeOf = (byte: number) => 1 - (byte * byte) / (255 * 255);
const sameItems = <Item>(a: Item[], b: Item[]) => a.length === b.length && a.every((item, i) => item === b[i]);

/** Plays the bake on one node. */
@ccclass("__ID__Player")
export class __ID__Player extends Component {
    @property({ tooltip: "The clip to start with; empty for the first." })
    clip = "";
    @property
    startTime = 0;
    @property
    playOnce = false;

    // Reading or setting one of these wakes the player.
    @property
    get speed(): number { return this.wake()._speed; }
    set speed(speed: number) { this.wake()._speed = speed; }
    @property
    get applyRootMotion(): boolean { return this.wake()._applyRootMotion; }
    set applyRootMotion(apply: boolean) { this.wake()._applyRootMotion = apply; }
    @property({ step: 1, min: 0, tooltip: "An outfit, by its place in the manifest." })
    get variant(): number { return this.wake()._variant; }
    set variant(variant: number) { this.wake()._variant = variant; }
    @property({ type: Color })
    get tint(): Color { return this.wake()._tint; }
    set tint(tint: Readonly<Color>) { this.wake()._tint.set(tint); }
    @property({ slide: true, range: [0, 1, 0.01] })
    get opacity(): number { return this.wake()._opacity; }
    set opacity(opacity: number) { this.wake()._opacity = opacity; }
    @property({ type: Vec4, tooltip: "For an effect of your own." })
    get custom(): Vec4 { return this.wake()._custom; }
    set custom(custom: Readonly<Vec4>) { this.wake()._custom.set(custom); }
    @property({ type: [Material], tooltip: "Replace the bake's by submesh. An empty place keeps the bake's." })
    get materials(): (Material | null)[] { return this.wake()._materials; }
    set materials(materials: (Material | null)[]) { this.wake()._materials = materials; }
    @property({ type: [Node], tooltip: "Children of this node that follow the sockets, in the manifest's order." })
    get props(): (Node | null)[] { return this.wake()._props; }
    set props(props: (Node | null)[]) { this.wake()._props = props; }

    @property({ type: Camera, tooltip: "Chooses the level of detail; by default, the scene's first." })
    camera: Camera | null = null;
    @property({ tooltip: "A coarser mesh is drawn once its error is below this share of its distance." })
    lodTolerance = 0.002;

    @property(JsonAsset)
    manifest!: JsonAsset;
    @property(EffectAsset)
    effect!: EffectAsset;
    @property([Texture2D])
    textures: Texture2D[] = [];
    @property({ type: [Prefab], tooltip: "By variant, then from the finest level of detail to the coarsest." })
    models: Prefab[] = [];

    playback!: Playback;

    // Scenes hold the first four under the names of their properties.
    @property({ formerlySerializedAs: "speed" })
    private _speed = 1;
    @property({ formerlySerializedAs: "applyRootMotion" })
    private _applyRootMotion = true;
    @property({ formerlySerializedAs: "variant" })
    private _variant = 0;
    @property({ type: [Node], formerlySerializedAs: "props" })
    private _props: (Node | null)[] = [];
    @property
    private _tint = new Color(255, 255, 255, 255);
    @property
    private _opacity = 1;
    @property
    private _custom = new Vec4();
    @property({ type: [Material] })
    private _materials: (Material | null)[] = [];

    private bake!: Manifest;
    private variants: Variant[] = [];
    private meshRenderer!: MeshRenderer;
    private shownModel = -1;
    private shownMaterials: (Material | null)[] = [];
    private cursor: number[] = [];
    private otherCursor: number[] = [];
    private used = false;
    private asleep = false;
    private readonly events = new EventTarget();
    private readonly performer: Performer = {
        step: (seconds) => this.step(seconds),
        skip: (seconds) => this.skip(seconds),
        review: () => this.show(),
    };

    play(clip: string | number, fadeSeconds = 0, loop?: boolean): void {
        this.playback.current.speed = this.speed;
        this.playback.play(clip, fadeSeconds, loop);
    }

    wear(variant: string | number): void {
        this.variant = findNamed(this.variants.map(({ name }) => name), variant);
    }

    on(event: PlayerEvent, listener: (player: __ID__Player) => void, target?: unknown): void {
        this.wake();
        this.events.on(event, listener, target);
    }

    off(event: PlayerEvent, listener?: (player: __ID__Player) => void, target?: unknown): void {
        this.events.off(event, listener, target);
    }

    protected onLoad(): void {
        this.bake = this.manifest.json as Manifest;
        this.variants = this.bake.variants?.length ? this.bake.variants : [{ name: "", lods: this.bake.lods }];
        stage.hasLods = this.models.length > this.variants.length;
        this.playback = new Playback(this.bake, () => this.wake());
        this.play(this.clip || 0, 0, this.playOnce ? false : undefined);
        this.playback.current.time += this.startTime;
        this.meshRenderer = this.node.getComponent(MeshRenderer) ?? this.node.addComponent(MeshRenderer);
        this.meshRenderer.shadowCastingMode = MeshRenderer.ShadowCastingMode.ON;
    }

    protected start(): void {
        this.camera ??= this.node.scene.getComponentInChildren(Camera);
    }

    protected onEnable(): void {
        stage.add(this.performer);
    }

    protected onDisable(): void {
        stage.remove(this.performer);
        if (this.shownModel < 0 || !this.meshRenderer.isValid) return;
        // The renderer may stay on, and must then hold its pose.
        this.takeCursors();
        this.upload();
    }

    private wake(): this {
        this.used = true;
        if (this.asleep) stage.wake(this.performer);
        return this;
    }

    private skip(seconds: number): void {
        this.asleep = false;
        const { current } = this.playback;
        current.seek(current.time + seconds * current.speed);
    }

    private step(seconds: number): void {
        const { used, playback } = this;
        playback.current.speed = this._speed;
        const travel = playback.advance(seconds);
        const travels = travel && this._applyRootMotion;
        if (travels) {
            this.node.translate(travel.position.multiply(this.node.scale), Node.NodeSpace.LOCAL);
            this.node.rotate(travel.rotation, Node.NodeSpace.LOCAL);
        }
        this._props.forEach((prop, socket) => {
            if (!prop) return;
            const { position, rotation, scale } = playback.socket(socket);
            prop.setRTS(rotation, position, scale);
        });
        if (!sameItems(this._materials, this.shownMaterials)) {
            this.shownMaterials = this._materials.slice();
            this.shownModel = -1;
        }
        this.takeCursors();

        const finished = playback.takeFinish();
        const looped = playback.current.laps !== 0;
        if (!used && !travels && !playback.isFading && !this._props.some(Boolean)) this.sleep();
        this.used = false;
        this.show();
        if (finished) this.events.emit("finished", this);
        if (looped) this.events.emit("looped", this);
    }

    private takeCursors(): void {
        this.cursor = this.playback.cursor;
        this.otherCursor = this.playback.isFading ? this.playback.otherCursor : this.cursor;
    }

    private sleep(): void {
        const clocked = this.playback.clocked(stage.shaderClock);
        this.asleep = stage.sleep(this.performer, this.playback.secondsToEvent(this.events.hasEventListener("looped")));
        if (this.asleep) [this.cursor, this.otherCursor] = clocked;
    }

    // A renderer forgets its attributes when anyone gives it a mesh or a material, so a sleeper's are set again too.
    private show(): void {
        const model = this.chooseModel();
        if (model !== this.shownModel) this.showModel(model);
        this.upload();
    }

    private upload(): void {
        const { meshRenderer: renderer, _tint: { r, g, b }, _custom: { x, y, z, w } } = this;
        renderer.setInstancedAttribute("a_meshkiln_cursor", this.cursor);
        renderer.setInstancedAttribute("a_meshkiln_other", this.otherCursor);
        renderer.setInstancedAttribute("a_meshkiln_shade", [shadeOf(r), shadeOf(g), shadeOf(b), 1 - this._opacity]);
        if (this.shownMaterials.length > 0) renderer.setInstancedAttribute("a_meshkiln_custom", [x, y, z, w]);
    }

    private chooseModel(): number {
        const variant = Math.min(Math.max(Math.round(this._variant), 0), this.variants.length - 1);
        let model = 0;
        for (let i = 0; i < variant; i++) model += 1 + (this.variants[i].lods?.length ?? 0);
        if (!this.camera) return model;
        const reach = this.camera.projection === Camera.ProjectionType.ORTHO
            ? 2 * this.camera.orthoHeight
            : Vec3.distance(this.camera.node.worldPosition, this.node.worldPosition);
        for (const { error } of this.variants[variant].lods ?? []) {
            if (error * Math.abs(this.node.worldScale.y) >= this.lodTolerance * reach) break;
            model++;
        }
        return model;
    }

    private showModel(model: number): void {
        this.shownModel = model;
        const source = (this.models[model].data as Node).getComponentInChildren(MeshRenderer);
        if (!source?.mesh) throw new Error(`${this.models[model].name} has no mesh`);

        // A renderer takes its bounds from these when it is given the mesh.
        const corner = (pick: typeof Math.min, side: "min" | "max") => Vec3.fromArray(
            new Vec3(),
            [0, 1, 2].map((axis) => pick(...this.bake.clips.map(({ bounds }) => bounds[side][axis]))),
        );
        const { mesh } = source;
        mesh.struct.minPosition = corner(Math.min, "min");
        mesh.struct.maxPosition = corner(Math.max, "max");
        const assets = { bake: this.bake, effect: this.effect, textures: this.textures };
        this.meshRenderer.sharedMaterials = mesh.struct.primitives.map((_, submesh) => {
            const own = this.shownMaterials[submesh];
            return own ? adopt(assets, own) : convert(assets, mesh, submesh, source.sharedMaterials[submesh]);
        });
        this.meshRenderer.mesh = mesh;
    }
}
