// Boxes, for culling and for levels of detail.

/** An axis-aligned box that starts empty. */
export class Extent {
    min = [Infinity, Infinity, Infinity];
    max = [-Infinity, -Infinity, -Infinity];

    clear() {
        this.min.fill(Infinity);
        this.max.fill(-Infinity);
    }

    /** @param {{min: number[], max: number[]}} box */
    include({ min, max }) {
        for (let axis = 0; axis < 3; axis++) {
            this.min[axis] = Math.min(this.min[axis], min[axis]);
            this.max[axis] = Math.max(this.max[axis], max[axis]);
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
            this.min[axis] = Math.min(this.min[axis], low);
            this.max[axis] = Math.max(this.max[axis], high);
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
    const planes = [0, 1].flatMap((row) =>
        [1, -1].map((sign) => [0, 4, 8, 12].map((at) => m[at + 3] + sign * m[at + row])),
    );
    return (/** @type {{min: number[], max: number[]}} */ { min, max }) => {
        for (const p of planes) {
            const farthest =
                p[0] * (p[0] > 0 ? max : min)[0] +
                p[1] * (p[1] > 0 ? max : min)[1] +
                p[2] * (p[2] > 0 ? max : min)[2];
            if (farthest + p[3] < 0) return false;
        }
        return true;
    };
}
