// Works the studio as a user does: from disk, with no network, in the browser that $MESHKILN_BROWSER names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach, before, beforeEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import puppeteer from "puppeteer-core";
import { build, CHROMIUM_FLAGS, findChromium, findProgram, SOFTWARE_WEBGL } from "../web/support/browser.mjs";
import { decodePicture } from "../web/support/pictures.mjs";

export const PAGE = path.join(build, "dist/meshkiln-studio.html");
export const isFirefox = process.env.MESHKILN_BROWSER === "firefox";
const DESKTOP = { width: 1100, height: 640 };
const PATIENCE = 120000; // a bake in one thread, and software rendering, on a busy machine

function launch(downloads) {
    const common = { timeout: PATIENCE, protocolTimeout: PATIENCE, defaultViewport: DESKTOP };
    if (!isFirefox) {
        return puppeteer.launch({
            ...common,
            executablePath: findChromium(),
            args: [...SOFTWARE_WEBGL, ...CHROMIUM_FLAGS, "--no-sandbox", "--force-prefers-reduced-motion"],
            downloadBehavior: { policy: "allow", downloadPath: downloads },
        });
    }
    return puppeteer.launch({
        ...common,
        browser: "firefox",
        executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
        headless: false, // which would have no WebGL
        args: ["--offline"],
        extraPrefsFirefox: {
            "browser.download.dir": downloads,
            "browser.download.folderList": 2,
            "browser.download.alwaysOpenPanel": false,
            "ui.prefersReducedMotion": 1,
            "webgl.force-enabled": true,
        },
    });
}

/** Reduced motion starts the player paused, which keeps pictures steady and the processor free. */
class Driver {
    folder = fs.mkdtempSync(path.join(tmpdir(), "meshkiln-studio-"));
    downloads = path.join(this.folder, "downloads");
    errors = [];

    async start() {
        fs.mkdirSync(this.downloads);
        this.browser = await launch(this.downloads);
        this.page = await this.browser.newPage();
        this.page.setDefaultTimeout(PATIENCE);
        if (!isFirefox) await this.page.setOfflineMode(true);
        this.page.on("pageerror", (error) => this.errors.push(error.message));
        this.page.on("console", (line) => line.type() === "error" && this.errors.push(line.text()));
        this.page.on(
            "request",
            (request) => /^(file|blob|data):/.test(request.url()) || this.errors.push(request.url()),
        );
    }

    async open() {
        await this.page.setViewport(DESKTOP);
        await this.page.goto(pathToFileURL(PAGE).href);
        await this.page.waitForSelector("#try");
    }

    async stop() {
        await this.browser?.close();
        fs.rmSync(this.folder, { recursive: true });
    }

    /** A path in the scratch folder, whose own folder then exists. */
    path(name) {
        const file = path.join(this.folder, name);
        fs.mkdirSync(path.dirname(file), { recursive: true });
        return file;
    }

    write(name, contents) {
        fs.writeFileSync(this.path(name), contents);
        return this.path(name);
    }

    /** Waits until nothing runs, and gives "empty", "baked" or "unbaked". */
    async settled() {
        await this.page.waitForSelector("body:not([data-studio='busy'])");
        return this.page.$eval("body", (body) => body.dataset.studio);
    }

    async baked() {
        assert.equal(await this.settled(), "baked", await this.text(".notices"));
    }

    async choose(...files) {
        await this.page.$eval("body", (body) => {
            window.chosen = new Promise((resolve) =>
                body.addEventListener("change", () => resolve(), { capture: true }),
            );
        });
        await (await this.page.$("[type='file']:not([webkitdirectory])")).uploadFile(...files);
        await this.page.evaluate(() => window.chosen);
    }

    async click(selector) {
        await (await this.page.waitForSelector(selector, { visible: true })).click();
    }

    async press(label) {
        await this.click(`xpath///button[normalize-space()="${label}"]`);
    }

    async unfold(id) {
        if (await this.page.$(`#${id}:not([open])`)) await this.click(`#${id} > summary`);
    }

    async pick(selector, value) {
        await (await this.page.waitForSelector(selector, { visible: true })).focus();
        await this.page.waitForFunction(
            (...[menu, wanted]) => [...document.querySelector(menu).options].some((o) => o.value === wanted),
            {},
            selector,
            value,
        );
        await this.page.select(selector, value);
    }

    async type(selector, text) {
        await this.page.$eval(selector, (field) => (field.focus(), field.select()));
        await this.page.keyboard.press("Backspace");
        await this.page.keyboard.type(text);
        await this.page.keyboard.press("Tab");
    }

    text(selector) {
        return this.page.$eval(selector, (element) => element.textContent);
    }

    value(selector) {
        return this.page.$eval(selector, (element) => element.value);
    }

    /** By file. */
    async roles() {
        const rows = await this.page.$$eval("#files li", (all) =>
            all.map((row) => [row.dataset.file, row.querySelector("select").value]),
        );
        return Object.fromEntries(rows);
    }

    /** Clicks, and gives the path of the file that arrives. */
    async download(selector) {
        for (const name of fs.readdirSync(this.downloads)) fs.rmSync(path.join(this.downloads, name));
        await this.click(selector);
        for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(50)) {
            const [name, ...more] = fs.readdirSync(this.downloads);
            const file = /\.(zip|json)$/.test(name) && !more.length && path.join(this.downloads, name);
            if (file && fs.statSync(file).size) return file;
        }
        throw new Error("nothing was downloaded");
    }

    /** Downloads the bake, and gives its files and its manifest. Python reads the zip, as it did not write it. */
    async result() {
        await this.baked();
        const unpacked = fs.mkdtempSync(path.join(this.folder, "unpacked-"));
        execFileSync("/usr/bin/python3", ["-m", "zipfile", "-e", await this.download("#download"), unpacked]);
        const [folder, ...others] = fs.readdirSync(unpacked);
        assert.deepEqual(others, []);
        const files = filesIn(path.join(unpacked, folder));
        const manifest = JSON.parse(files[Object.keys(files).find((name) => name.endsWith(".bake.json"))]);
        return { folder, files, manifest };
    }

    /** Runs the page's command in a shell, with the native program, and expects the files of the download. */
    async expectSameAsCommand(inputs) {
        const result = await this.result();
        const env = { ...process.env, PATH: `${build}${path.delimiter}${process.env.PATH}` };
        execFileSync("sh", ["-c", await this.value("#command")], { cwd: inputs, env, stdio: "pipe" });
        const expected = filesIn(path.join(inputs, result.folder));
        fs.rmSync(path.join(inputs, result.folder), { recursive: true });
        assert.deepEqual(Object.keys(result.files), Object.keys(expected));
        for (const name in expected) assert.ok(expected[name].equals(result.files[name]), `${name} differs`);
        return result;
    }

    /** The middle of the stage, clear of its controls; or the left or right half of that. */
    async picture(name, half) {
        await this.page.evaluate(
            () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
        );
        const box = await (await this.page.$("#stage")).boundingBox();
        const width = half ? Math.floor(box.width / 2) : box.width;
        const clip = {
            x: box.x + (half === "right" ? width : 0),
            y: box.y + 100,
            width,
            height: box.height - 260,
        };
        return decodePicture(
            await this.page.screenshot({ clip, captureBeyondViewport: false }),
            `studio-${name}`,
        );
    }
}

function filesIn(folder) {
    return Object.fromEntries(
        fs
            .readdirSync(folder)
            .sort()
            .map((name) => [name, fs.readFileSync(path.join(folder, name))]),
    );
}

export function unzip(file) {
    return unzipSync(fs.readFileSync(file));
}

/** One browser for the file's tests, each of which gets a fresh page and must leave no error and no request. */
export function useStudio() {
    const driver = new Driver();
    before(() => driver.start());
    beforeEach(() => driver.open());
    afterEach(() => assert.deepEqual(driver.errors.splice(0), []));
    after(() => driver.stop());
    return driver;
}
