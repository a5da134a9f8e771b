// Boxes, for culling and for levels of detail.

/** An axis-aligned box that starts empty. */
export class Extent {
    min = [Infinity, Infinity, Infinity];
    max = [-Infinity, -Infinity, -Infinity];

    clear() {
        const { min, max } = this;
        min[0] = min[1] = min[2] = Infinity;
        max[0] = max[1] = max[2] = -Infinity;
    }

    /** @param {{min: number[], max: number[]}} box */
    include({ min, max }) {
        for (let axis = 0; axis < 3; axis++) {
            if (min[axis] < this.min[axis]) this.min[axis] = min[axis];
            if (max[axis] > this.max[axis]) this.max[axis] = max[axis];
        }
    }

    /**
     * @param {{min: number[], max: number[]}} box
     * @param {number[]} matrix
     */
    includeTransformed({ min, max }, matrix) {
        for (let axis = 0; axis < 3; axis++) {
            let low = matrix[12 + axis];
            let high = low;
            for (let from = 0; from < 3; from++) {
                const factor = matrix[4 * from + axis];
                low += factor * (factor < 0 ? max[from] : min[from]);
                high += factor * (factor < 0 ? min[from] : max[from]);
            }
            if (low < this.min[axis]) this.min[axis] = low;
            if (high > this.max[axis]) this.max[axis] = high;
        }
    }

    /** @param {readonly number[]} point */
    distanceTo(point) {
        let squared = 0;
        for (let axis = 0; axis < 3; axis++) {
            squared += Math.max(this.min[axis] - point[axis], point[axis] - this.max[axis], 0) ** 2;
        }
        return Math.sqrt(squared);
    }
}

/**
 * Returns a test of whether a box reaches into the sides of a view-projection matrix's frustum. Engines differ on
 * depth, so the near and far planes are left out.
 * @param {ArrayLike<number>} m
 */
export function frustumTest(m) {
    const planes = Float64Array.from(
        [0, 1].flatMap((row) =>
            [1, -1].flatMap((sign) => [0, 4, 8, 12].map((at) => m[at + 3] + sign * m[at + row])),
        ),
    );
    return (/** @type {{min: number[], max: number[]}} */ { min, max }) => {
        for (let at = 0; at < 16; at += 4) {
            let farthest = planes[at + 3];
            for (let axis = 0; axis < 3; axis++) {
                farthest += planes[at + axis] * (planes[at + axis] > 0 ? max[axis] : min[axis]);
            }
            if (farthest < 0) return false;
        }
        return true;
    };
}
