// Which clips are baked, which loop, and which one plays.

import { useEffect, useState } from "preact/hooks";
import { listOf } from "../options.js";
import { clipKeys } from "../work.js";
import { Name } from "./fields.jsx";

/** @import { Props } from "./fields.jsx" */

/**
 * The index among the bake's clips.
 * @param {Props["studio"]} studio
 */
function usePlayingClip({ viewer: { player } }) {
    const [index, setIndex] = useState(0);
    useEffect(() => {
        const follow = () => setIndex(player?.settings.clip ?? 0);
        follow();
        player?.addEventListener("change", follow);
        return () => player?.removeEventListener("change", follow);
    }, [player]);
    return index;
}

/** @param {Props} props */
export function ClipList({ studio }) {
    const playing = usePlayingClip(studio);
    const clips = studio.surveyed?.info.clips ?? [];
    const baked = studio.baked?.report.clips ?? [];
    const { options } = studio.work;
    const keys = clipKeys(clips);
    const asked = listOf(options.clip);
    // A project may choose by patterns, and then only the bake can tell.
    const isChosen = (/** @type {number} */ i) =>
        asked.every((key) => keys.includes(key))
            ? !asked.length || asked.includes(keys[i])
            : baked.some((clip) => clip.name === clips[i].name);
    const chosen = keys.filter((_, i) => isChosen(i));
    const choose = (/** @type {string[]} */ some) =>
        studio.setOptions({ clip: some.length < keys.length ? some : undefined });

    const setLoop = (/** @type {string} */ name, /** @type {boolean} */ loops) => {
        const listed = (/** @type {string} */ key, /** @type {boolean} */ has) => [
            ...listOf(options[key]).filter((each) => each !== name),
            ...(has ? [name] : []),
        ];
        studio.setOptions({ loop: listed("loop", loops), once: listed("once", !loops) });
    };

    const row = (
        /** @type {{ name: string, duration: number }} */ { name, duration },
        /** @type {number} */ i,
    ) => {
        const earlier = clips.filter((clip, j) => j < i && clip.name === name && isChosen(j)).length;
        const at = isChosen(i)
            ? (baked.flatMap((clip, j) => (clip.name === name ? j : []))[earlier] ?? -1)
            : -1;
        const loops =
            !listOf(options.once).includes(name) &&
            (listOf(options.loop).includes(name) || baked[at]?.loop === true);
        return (
            <li key={keys[i]} data-clip={name} class={at === playing ? "playing" : ""}>
                <input
                    type="checkbox"
                    aria-label={`Bake ${name}`}
                    checked={isChosen(i)}
                    disabled={isChosen(i) && chosen.length === 1}
                    onChange={() => choose(keys.filter((_, j) => isChosen(j) !== (i === j)))}
                />
                <button
                    class="play"
                    aria-label={`Play ${name}`}
                    disabled={at < 0}
                    onClick={() => studio.viewer.player?.set({ clip: at })}
                >
                    <Name text={name} />
                    <small>{(baked[at]?.duration ?? duration).toFixed(2)} s</small>
                </button>
                <button
                    class="loop"
                    aria-label={`Loop ${name}`}
                    aria-pressed={loops}
                    disabled={at < 0}
                    onClick={() => setLoop(name, !loops)}
                >
                    Loop
                </button>
            </li>
        );
    };

    if (!clips.length) return null;
    const shown = keys[clips.findIndex((clip) => clip.name === baked[playing]?.name)] ?? keys[0];
    return (
        <section id="clip-choice">
            <div class="bar">
                <h2>Clips</h2>
                {keys.length > 1 && (
                    <button class="link" onClick={() => choose(chosen.length < keys.length ? keys : [shown])}>
                        {chosen.length < keys.length ? "Bake all" : "Bake only one"}
                    </button>
                )}
            </div>
            <ul>{clips.map(row)}</ul>
        </section>
    );
}
