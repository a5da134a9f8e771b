// The first screen.

import { pack } from "../archive.js";
import { bundled } from "../bundled.js";
import { Chooser } from "./fields.jsx";
import { Notices } from "./overlay.jsx";

async function saveLicences() {
    return { name: "meshkiln-licences.zip", bytes: await pack(await bundled("licences")) };
}

/** @param {import("./fields.jsx").Props} props */
export function Welcome({ studio }) {
    return (
        <div class="welcome">
            <p class="brand">
                meshkiln <b>studio</b>
            </p>
            <div class="target">
                <h1>Drop an animated model</h1>
                <p>It becomes textures, a mesh and a shader for your engine.</p>
                <div class="buttons">
                    <Chooser studio={studio} look="main">
                        Choose files
                    </Chooser>
                    <Chooser studio={studio} folder>
                        Choose a folder
                    </Chooser>
                </div>
                <small>glTF, FBX, Alembic, USD, OBJ, BVH and more, a zip of them, or a project file</small>
            </div>
            <button id="try" class="link" onClick={() => studio.tryCharacter()}>
                No model at hand? Try our character
            </button>
            <Notices studio={studio} />
            <small class="colophon">
                Your files stay on this computer · {BUILT.version} ·{" "}
                <button class="link" onClick={() => studio.save(saveLicences())}>
                    Licences
                </button>
            </small>
        </div>
    );
}
