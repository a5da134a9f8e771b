import { director, System, Vec4 } from "cc";
import type { Material } from "cc";

// A float of game time is 8 ms coarse after a day. So the shader's clock starts again every period, and no character
// sleeps for more than half of one.
const PERIOD = 512;
const ALARMS_A_SECOND = 8;
const REVIEWS = 16;

/** A character, as the stage sees it. */
export interface Performer {
    /** The last frame that it has played or slept through. The stage keeps this. */
    frame: number;
    /** Plays a frame, while it is awake. */
    step(seconds: number): void;
    /** Passes the time for which it slept. */
    skip(seconds: number): void;
    /** Looks at its level of detail, while it is asleep. */
    review(): void;
}

interface Nap {
    since: number;
    alarm: number;
    place: number;
}

/**
 * Runs all the players of this bake. One that nothing has used for a frame goes to sleep, and the shader keeps its time.
 * A frame steps those that are awake, and reviews a few of the others.
 */
class Stage extends System {
    /** Those that need the clock. */
    readonly materials = new Set<Material>();
    /** Whether every sleeper is reviewed within a few frames. Otherwise a frame reviews a few, however many sleep. */
    hasLods = false;

    private now = 0;
    private frame = 0;
    private lastAlarm = 0;
    private naps = 0;
    private reviewed = 0;
    private readonly awake = new Set<Performer>();
    private readonly sleepers: Performer[] = [];
    private readonly napOf = new Map<Performer, Nap>();
    private readonly alarms = new Map<number, Set<Performer>>();
    private readonly uniform = new Vec4(0, PERIOD, 0, 0);

    get shaderClock(): number {
        return this.now % PERIOD;
    }

    add(performer: Performer): void {
        if (director.getSystem("__ID__Stage") !== this) director.registerSystem("__ID__Stage", this, System.Priority.LOW);
        performer.frame = this.frame;
        this.awake.add(performer);
    }

    remove(performer: Performer): void {
        this.wake(performer);
        this.awake.delete(performer);
    }

    /** It wakes before `seconds` have passed. False if that is too soon to sleep at all. */
    sleep(performer: Performer, seconds: number): boolean {
        // The longest naps vary, so that a crowd does not wake all at once.
        const longest = (PERIOD / 4) * (1 + (this.naps++ % 1024) / 1024);
        const alarm = Math.floor((this.now + Math.min(seconds, longest)) * ALARMS_A_SECOND - 0.001);
        if (alarm <= this.lastAlarm || !this.awake.delete(performer)) return false;
        this.napOf.set(performer, { since: this.now, alarm, place: this.sleepers.push(performer) - 1 });
        this.alarms.set(alarm, (this.alarms.get(alarm) ?? new Set<Performer>()).add(performer));
        return true;
    }

    wake(performer: Performer): void {
        const nap = this.napOf.get(performer);
        if (!nap) return;
        const last = this.sleepers[this.sleepers.length - 1];
        this.sleepers[nap.place] = last;
        this.napOf.get(last)!.place = nap.place;
        this.sleepers.pop();
        this.napOf.delete(performer);
        this.alarms.get(nap.alarm)?.delete(performer);
        this.awake.add(performer);
        performer.frame = this.frame;
        performer.skip(this.now - nap.since);
    }

    update(seconds: number): void {
        while (this.lastAlarm + 1 <= (this.now + seconds) * ALARMS_A_SECOND) {
            this.alarms.get(++this.lastAlarm)?.forEach((performer) => this.wake(performer));
            this.alarms.delete(this.lastAlarm);
        }
        this.now += seconds;
        this.frame++;
        // Listeners may wake others, which have then caught up already.
        this.awake.forEach((performer) => {
            if (performer.frame === this.frame) return;
            performer.frame = this.frame;
            performer.step(seconds);
        });

        const count = this.sleepers.length;
        const reviews = Math.min(count, this.hasLods ? Math.max(Math.ceil(count / REVIEWS), REVIEWS) : REVIEWS);
        for (let i = 0; i < reviews; i++) this.sleepers[this.reviewed++ % this.sleepers.length]?.review();

        this.uniform.x = this.shaderClock;
        this.materials.forEach((material) => {
            if (material.isValid) material.setProperty("meshkiln_clock", this.uniform);
            else this.materials.delete(material);
        });
    }
}

export const stage = new Stage();
