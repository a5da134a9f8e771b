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
    get speed(): number { return this.markUsed()._speed; }
    set speed(speed: number) { this.markUsed()._speed = speed; }
    @property
    get applyRootMotion(): boolean { return this.markUsed()._applyRootMotion; }
    set applyRootMotion(apply: boolean) { this.markUsed()._applyRootMotion = apply; }
    @property({ step: 1, min: 0, tooltip: "An outfit, by its place in the manifest." })
    get variant(): number { return this.markUsed()._variant; }
    set variant(variant: number) { this.markUsed()._variant = variant; }
    @property({ type: Color })
    get tint(): Color { return this.markUsed()._tint; }
    set tint(tint: Readonly<Color>) { this.markUsed()._tint.set(tint); }
    @property({ slide: true, range: [0, 1, 0.01] })
    get opacity(): number { return this.markUsed()._opacity; }
    set opacity(opacity: number) { this.markUsed()._opacity = opacity; }
    @property({ type: Vec4, tooltip: "For an effect of your own." })
    get custom(): Vec4 { return this.markUsed()._custom; }
    set custom(custom: Readonly<Vec4>) { this.markUsed()._custom.set(custom); }
    @property({ type: [Material], tooltip: "Replace the bake's by submesh. An empty place keeps the bake's." })
    get materials(): (Material | null)[] { return this.markUsed()._materials; }
    set materials(materials: (Material | null)[]) { this.markUsed()._materials = materials; }
    @property({ type: [Node], tooltip: "Children of this node that follow the sockets, in the manifest's order." })
    get props(): (Node | null)[] { return this.markUsed()._props; }
    set props(props: (Node | null)[]) { this.markUsed()._props = props; }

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

    get playback(): Playback { return this._playback; }
    set playback(playback: Playback) { this.markUsed()._playback = playback; }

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

    private _playback!: Playback;
    private bake!: Manifest;
    private variants: Variant[] = [];
    private meshRenderer!: MeshRenderer;
    private shownModel = -1;
    private shownMaterials: (Material | null)[] = [];
    private shownCursor: number[] = [];
    private shownOther: number[] = [];
    private wasUsed = false;
    private sleepsOnStage = false;
    private readonly playerEvents = new EventTarget();
    private readonly onPlaybackUse = () => void this.markUsed();
    private readonly performer: Performer = {
        frame: 0,
        step: (seconds) => this.playFrame(seconds, !this.wasUsed),
        skip: (seconds) => this.skipTime(seconds),
        review: () => (this._props.some(Boolean) ? this.onPlaybackUse() : this.show()),
    };

    play(clip: string | number, fadeSeconds = 0, loop?: boolean): void {
        this.playback.current.speed = this.speed;
        this.playback.play(clip, fadeSeconds, loop);
    }

    wear(variant: string | number): void {
        this.variant = findNamed(this.variants.map(({ name }) => name), variant);
    }

    on(event: PlayerEvent, listener: (player: __ID__Player) => void, target?: unknown): void {
        this.markUsed();
        this.playerEvents.on(event, listener, target);
    }

    off(event: PlayerEvent, listener?: (player: __ID__Player) => void, target?: unknown): void {
        this.playerEvents.off(event, listener, target);
    }

    protected onLoad(): void {
        // Cocos calls every lateUpdate that it finds, so the stage runs a plain player instead. A subclass keeps its own:
        // it may change the time that it passes on, or have an onEnable that does not call this class's.
        if (this.constructor === __ID__Player) Object.assign(this, { lateUpdate: undefined });
        this.bake = this.manifest.json as Manifest;
        this.variants = this.bake.variants?.length ? this.bake.variants : [{ name: "", lods: this.bake.lods }];
        stage.hasLods = this.models.length > this.variants.length;
        this.playback = new Playback(this.bake, this.onPlaybackUse);
        this.play(this.clip || 0, 0, this.playOnce ? false : undefined);
        this.playback.current.time += this.startTime;
        this.meshRenderer = this.node.getComponent(MeshRenderer) ?? this.node.addComponent(MeshRenderer);
        this.meshRenderer.shadowCastingMode = MeshRenderer.ShadowCastingMode.ON;
    }

    protected start(): void {
        this.camera ??= this.node.scene.getComponentInChildren(Camera);
    }

    protected onEnable(): void {
        if (this.constructor === __ID__Player) stage.add(this.performer);
    }

    protected onDisable(): void {
        stage.remove(this.performer);
        if (this.shownModel < 0 || !this.meshRenderer.isValid) return;
        // The renderer may stay on, and must then hold its pose.
        this.takeCursors();
        this.uploadAttributes();
    }

    /** Only a subclass has this. */
    protected lateUpdate(seconds: number): void {
        // It may have declared these again, as plain fields.
        this._speed = this.speed;
        this._applyRootMotion = this.applyRootMotion;
        this._variant = this.variant;
        this._props = this.props;
        this.playFrame(seconds, false);
    }

    private markUsed(): this {
        this.wasUsed = true;
        if (this.sleepsOnStage) stage.wake(this.performer);
        return this;
    }

    private skipTime(seconds: number): void {
        this.sleepsOnStage = false;
        const { current } = this._playback;
        current.seek(current.time + seconds * current.speed);
    }

    private playFrame(seconds: number, maySleep: boolean): void {
        const { _playback: playback, _props: props } = this;
        playback.current.speed = this._speed;
        const travel = playback.advance(seconds);
        const travels = travel && this._applyRootMotion;
        if (travels) {
            this.node.translate(travel.position.multiply(this.node.scale), Node.NodeSpace.LOCAL);
            this.node.rotate(travel.rotation, Node.NodeSpace.LOCAL);
        }
        for (let socket = 0; socket < props.length; socket++) {
            const prop = props[socket];
            if (!prop) continue;
            const { position, rotation, scale } = playback.socket(socket);
            prop.setRTS(rotation, position, scale);
        }
        if (!sameItems(this._materials, this.shownMaterials)) {
            this.shownMaterials = this._materials.slice();
            this.shownModel = -1;
        }
        this.takeCursors();

        const finished = playback.takeFinish();
        const looped = playback.current.laps !== 0;
        if (maySleep && !travels && !playback.isFading && !props.some(Boolean)) this.sleepOnStage();
        this.wasUsed = false;
        this.show();
        if (finished) this.playerEvents.emit("finished", this);
        if (looped) this.playerEvents.emit("looped", this);
    }

    private takeCursors(): void {
        const playback = this._playback;
        this.shownCursor = playback.cursor;
        this.shownOther = playback.isFading ? playback.otherCursor : this.shownCursor;
    }

    private sleepOnStage(): void {
        const playback = this._playback;
        if (playback.current.onUse !== this.onPlaybackUse) return; // one that a script made would not wake it
        const clocked = playback.clocked(stage.shaderClock);
        this.sleepsOnStage = stage.sleep(this.performer, playback.secondsToEvent(this.playerEvents.hasEventListener("looped")));
        if (this.sleepsOnStage) [this.shownCursor, this.shownOther] = clocked;
    }

    // A renderer forgets its attributes when anyone gives it a mesh or a material, so a sleeper's are set again too.
    private show(): void {
        const model = this.chooseModel();
        if (model !== this.shownModel) this.showModel(model);
        this.uploadAttributes();
    }

    private uploadAttributes(): void {
        const { meshRenderer: renderer, _tint: tint, _custom: custom } = this;
        renderer.setInstancedAttribute("a_meshkiln_cursor", this.shownCursor);
        renderer.setInstancedAttribute("a_meshkiln_other", this.shownOther);
        renderer.setInstancedAttribute("a_meshkiln_shade", [shadeOf(tint.r), shadeOf(tint.g), shadeOf(tint.b), 1 - this._opacity]);
        if (this.shownMaterials.length > 0) {
            renderer.setInstancedAttribute("a_meshkiln_custom", [custom.x, custom.y, custom.z, custom.w]);
        }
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
