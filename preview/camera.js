// An orbiting camera under the pointer's control, and the projections that the preview needs.

import { cross, dot, multiply, unit } from "../engines/web/transform.js";

const FOCAL_LENGTH = 3.4; // 1 / tan(half the field of view)

/** @param {readonly number[]} back the direction towards the viewer */
function viewAxes(back) {
    const right = unit(cross([0, 1, 0], back));
    return [right, cross(back, right), back];
}

/**
 * @param {readonly number[]} eye
 * @param {readonly number[]} back
 */
function viewMatrix(eye, back) {
    const axes = viewAxes(back);
    return [
        ...[0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]),
        ...axes.map((axis) => -dot(axis, eye)),
        1,
    ];
}

/**
 * What a distant light sees of a sphere.
 * @param {readonly number[]} towardsLight
 * @param {readonly number[]} centre
 * @param {number} radius
 */
export function lightMatrix(towardsLight, centre, radius) {
    const r = 1 / radius;
    return multiply([r, 0, 0, 0, 0, r, 0, 0, 0, 0, -r / 4, 0, 0, 0, 0, 1], viewMatrix(centre, towardsLight));
}

export class OrbitCamera {
    yaw = 0.6;
    pitch = 0.24;
    distance = 1;
    target = [0, 0, 0];
    /** The shorter side of the view, in the pointer's pixels. */
    #side = 1;
    /** @type {Map<number, PointerEvent>} */
    #pointers = new Map();

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {() => void} onMove
     */
    constructor(canvas, onMove) {
        canvas.onpointerdown = (event) => {
            canvas.setPointerCapture(event.pointerId);
            this.#pointers.set(event.pointerId, event);
        };
        canvas.onpointerup = canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
        canvas.onpointermove = (event) => this.#drag(event) && onMove();
        canvas.oncontextmenu = (event) => event.preventDefault();
        canvas.onwheel = (event) => {
            event.preventDefault();
            this.distance *= Math.exp(event.deltaY * (event.deltaMode ? 0.04 : 0.0012));
            onMove();
        };
    }

    get #back() {
        const level = Math.cos(this.pitch);
        return [level * Math.sin(this.yaw), Math.sin(this.pitch), level * Math.cos(this.yaw)];
    }

    get eye() {
        return this.#back.map((value, i) => this.target[i] + value * this.distance);
    }

    /** @param {PointerEvent} event */
    #drag(event) {
        const last = this.#pointers.get(event.pointerId);
        if (!last) return false;
        this.#pointers.set(event.pointerId, event);
        const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
        const otherFinger = [...this.#pointers.values()].find((pointer) => pointer !== event);
        if (otherFinger) {
            const [before, after] = [last, event].map((p) =>
                Math.hypot(p.clientX - otherFinger.clientX, p.clientY - otherFinger.clientY),
            );
            this.distance *= (before + 1) / (after + 1);
            this.#pan(x / 2, y / 2);
        } else if (event.shiftKey || event.buttons > 1) {
            this.#pan(x, y);
        } else {
            this.yaw -= x * 0.007;
            this.pitch = Math.min(Math.max(this.pitch + y * 0.007, -1.5), 1.5);
        }
        return true;
    }

    /**
     * @param {number} x pixels
     * @param {number} y
     */
    #pan(x, y) {
        const [right, up] = viewAxes(this.#back);
        const pixel = (2 * this.distance) / (FOCAL_LENGTH * this.#side);
        this.target = this.target.map((value, i) => value + (up[i] * y - right[i] * x) * pixel);
    }

    /**
     * @param {number[]} centre
     * @param {number} radius
     */
    frame(centre, radius) {
        this.target = centre;
        this.distance = 1.12 * FOCAL_LENGTH * radius;
    }

    /**
     * The view-projection matrix, with no far plane. The field of view is that of the shorter side.
     * @param {number} width of the view, in the pointer's pixels
     * @param {number} height
     */
    project(width, height) {
        this.#side = Math.min(width, height);
        const aspect = width / height;
        const [x, y] = [FOCAL_LENGTH / Math.max(aspect, 1), FOCAL_LENGTH * Math.min(aspect, 1)];
        const near = this.distance / 50;
        return multiply(
            [x, 0, 0, 0, 0, y, 0, 0, 0, 0, -1, -1, 0, 0, -2 * near, 0],
            viewMatrix(this.eye, this.#back),
        );
    }
}
