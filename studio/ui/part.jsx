// One file's own settings: how a prop is held, or how a garment's or a clip's bones are paired with the model's.

import { useEffect, useState } from "preact/hooks";
import { optionNamed } from "../options.js";
import { nameOf } from "../paths.js";
import { pairingOf } from "../program.js";
import { correctionsOf, withPair, withPartOptions } from "../work.js";
import { Field, Menu, Name } from "./fields.jsx";
import { Sheet } from "./sheets.jsx";

/** @import { Pair, Part } from "../types.js" */
/** @typedef {import("./fields.jsx").Props & { part: Part }} Props */

/** In a menu of targets, where the value of a bone is "=" and its name. */
const [AUTOMATIC, NONE] = ["auto", "none"];
const GUESSES = ["role", "shape"];

/** @param {Props & { pair: Pair, targets: string[], corrected: string | null | undefined }} props */
function PairRow({ studio, part, pair, targets, corrected }) {
    // A rig of 300 bones would otherwise make 90,000 choices at once.
    const [isListed, setListed] = useState(false);
    const found = corrected === undefined && pair.by ? (pair.target ?? "Not paired") : "Automatic";
    const value = corrected === undefined ? AUTOMATIC : corrected === null ? NONE : `=${corrected}`;
    /** @type {[string, string][]} */
    const bones = (isListed ? targets : corrected ? [corrected] : []).map((name) => [`=${name}`, name]);
    const pick = (/** @type {string} */ picked) => {
        const target = picked === AUTOMATIC ? undefined : picked === NONE ? null : picked.slice(1);
        studio.change(withPair(studio.work, part, pair.source, target));
    };
    return (
        <label
            class={`field pair ${corrected === undefined ? "" : "corrected"}`}
            data-bone={pair.source}
            onFocusIn={() => setListed(true)}
            onPointerEnter={() => setListed(true)}
        >
            <Name text={pair.source} />
            <Menu
                name="target"
                value={value}
                choices={[[AUTOMATIC, found], [NONE, "Leave unpaired"], ...bones]}
                onPick={pick}
            />
            {GUESSES.includes(pair.by) && <span class="mark" role="img" aria-label="a guess" />}
        </label>
    );
}

/** @param {Props} props */
function Pairs({ studio, part }) {
    const { work } = studio;
    const [pairing, setPairing] = useState(
        /** @type {{ pairs: Pair[], targets: string[] } | string} */ ("Pairing…"),
    );
    useEffect(() => {
        const stop = new AbortController();
        pairingOf(work, part, { signal: stop.signal }).then(
            setPairing,
            (error) => stop.signal.aborted || setPairing(error.message),
        );
        return () => stop.abort();
    }, [work]);
    if (typeof pairing === "string") return <p class="advice">{pairing}</p>;
    if (!pairing.pairs.length) return <p class="advice">This file has no bones to pair.</p>;
    const corrections = new Map(Object.entries(correctionsOf(work, part)));
    return (
        <section>
            <p class="advice">
                Each of its bones follows one of the model's. Change one to see the result. A dot marks a
                guess.
            </p>
            {pairing.pairs.map((pair) => (
                <PairRow
                    {...{ studio, part, pair }}
                    targets={pairing.targets}
                    corrected={corrections.get(pair.source)}
                />
            ))}
        </section>
    );
}

/** @param {Props & { bones: string[] }} props */
export function PartSheet({ studio, part, bones }) {
    const keys = optionNamed(part.role).qualifiers.filter((key) => key !== "bone-map");
    /** @type {[string, string][]} */
    const choices = bones.map((name) => [name, name]);
    return (
        <Sheet id="part" title={<Name text={nameOf(part.file) || part.file} />}>
            {keys.map((key) => (
                <Field
                    name={key}
                    explained={key !== "bone"}
                    choices={key === "bone" && bones.length ? choices : undefined}
                    options={part.options}
                    onChange={(changes) => studio.change(withPartOptions(studio.work, part, changes))}
                />
            ))}
            {part.role !== "attach" && <Pairs key={part.file} studio={studio} part={part} />}
        </Sheet>
    );
}
