// Starts the studio.

import { render } from "preact";
import { byId } from "../preview/dom.js";
import { droppedOf } from "./intake.js";
import { Studio } from "./studio.js";
import { Overlay } from "./ui/overlay.jsx";
import { Footer, Header, Settings } from "./ui/sidebar.jsx";
import { Welcome } from "./ui/welcome.jsx";

const studio = new Studio();

function draw() {
    const isOpen = studio.work.parts.length > 0;
    const state = studio.tasks.length ? "busy" : !isOpen ? "empty" : studio.isCurrent ? "baked" : "unbaked";
    document.body.dataset.studio = state;
    document.body.classList.toggle("blank", !studio.baked);
    document.title = `${studio.baked ? `${studio.baked.name} · ` : ""}meshkiln studio`;
    byId("workspace").hidden = !isOpen;
    render(!isOpen && <Welcome studio={studio} />, byId("welcome"));
    render(isOpen && <Overlay studio={studio} />, byId("overlay"));
    render(isOpen && <Header studio={studio} />, byId("heading"));
    render(isOpen && <Settings studio={studio} />, byId("settings"));
    render(isOpen && <Footer studio={studio} />, byId("result"));
}

function acceptDrops() {
    const highlight = (/** @type {boolean} */ on) => document.body.classList.toggle("dropping", on);
    const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files") ?? false;
    document.ondragover = (event) => {
        if (highlight(hasFiles(event))) event.preventDefault();
    };
    document.ondragleave = (event) => {
        if (!event.relatedTarget) highlight(false);
    };
    document.ondrop = (event) => {
        highlight(false);
        if (!event.dataTransfer || !hasFiles(event)) return;
        event.preventDefault();
        studio.add(droppedOf(event.dataTransfer));
    };
}

studio.addEventListener("change", draw);
acceptDrops();
draw();
