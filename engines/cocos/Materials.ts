import { gfx, Material } from "cc";
import type { EffectAsset, Mesh, Texture2D } from "cc";
import type { Manifest } from "./__ID__Playback";
import { stage } from "./__ID__Stage";

const HAS_TANGENTS: boolean = __HAS_TANGENTS__;
const TEXTURE_NAMES = [
__TEXTURE_NAMES__
];

export interface Assets {
    bake: Manifest;
    effect: EffectAsset;
    textures: Texture2D[];
}

// Characters that share a mesh and a material are drawn together, as instances. So each material is made once, for
// meshes without colours and with them.
const converted = [new WeakMap<object, Material>(), new WeakMap<object, Material>()];
const adopted = new WeakMap<Material, Material>();

function once<Key extends object>(made: WeakMap<Key, Material>, key: Key, assets: Assets, make: () => Material): Material {
    const known = made.get(key);
    const material = known?.isValid ? known : make();
    made.set(key, material);
    // A scene's textures may have been released with it, and loaded again.
    TEXTURE_NAMES.forEach((name, index) => {
        if (material.getProperty(name) !== assets.textures[index]) material.setProperty(name, assets.textures[index]);
    });
    stage.materials.add(material);
    return material;
}

function hasColors({ struct }: Mesh, submesh: number): boolean {
    return struct.primitives[submesh].vertexBundelIndices.some((bundle) =>
        struct.vertexBundles[bundle].attributes.some(({ name }) => name === gfx.AttributeName.ATTR_COLOR),
    );
}

/** The material that Cocos imported for a submesh, if any, moved onto the kit's effect. */
export function convert(assets: Assets, mesh: Mesh, submesh: number, source?: Material | null): Material {
    const { bake, effect } = assets;
    const colored = hasColors(mesh, submesh);
    return once(converted[Number(colored)], source ?? effect, assets, () => {
        const pass = source?.passes[0];
        const defines: Record<string, boolean> = {
            USE_INSTANCING: true,
            USE_VERTEX_COLOR: colored,
            USE_TINT: !bake.tinted || bake.tinted.indexOf(source?.name ?? "") >= 0,
            IS_BLENDED: Boolean(pass?.blendState.targets[0].blend),
            IS_UNLIT: /unlit$/.test(source?.effectName ?? ""),
        };
        if (defines.IS_UNLIT) defines.USE_ALBEDO_MAP = Boolean(pass?.defines.USE_TEXTURE);
        if (!HAS_TANGENTS) defines.USE_NORMAL_MAP = false;
        const material = new Material();
        if (source) material.copy(source, { effectAsset: effect, defines });
        else material.initialize({ effectAsset: effect, defines });
        return material;
    });
}

/** A user's material, with the bake's textures. One without USE_INSTANCING is copied, to turn that on. */
export function adopt(assets: Assets, own: Material): Material {
    return once(adopted, own, assets, () => {
        if (own.passes[0].defines.USE_INSTANCING) return own;
        const material = new Material();
        material.copy(own, { defines: { USE_INSTANCING: true } });
        return material;
    });
}
