// The worst error is least when all the bakes have one step, the finest at which they fit together. Each size
// costs a search, so that step is guessed from how far the last total was off, between the nearest steps that
// are known to fit and not to.
//
// Sizes jump, as when a texture needs more bits, and some models cannot be baked any finer. Either can leave
// much of the budget unspent. Then the bake that would grow most is settled, and the rest go on alone.
#include "project/budget.h"

enum {
    FIRST_STEP = 40 // 0.1%
};

// Half the error takes about 1.4 times the frames.
static const double GROWTH_A_STEP = 1.06;
static const double ENOUGH_SPENT = 0.85;

double mk_step_percent(int step)
{
    // Renard's preferred numbers, which can be typed after --max-error.
    static const double decade[] = {100, 112, 125, 140, 160, 180, 200, 224, 250, 280,
                                    315, 355, 400, 450, 500, 560, 630, 710, 800, 900};
    static const double divisors[] = {1e5, 1e4, 1e3, 100, 10};
    return decade[step % 20] / divisors[step / 20];
}

typedef struct split {
    mk_share *shares;
    uint32_t count;
    uint64_t budget;
    mk_size_finder *find;
    void *argument;
} split;

// With those that are not settled at `step`.
static uint64_t total_at(const split *s, int step)
{
    uint64_t total = 0;
    for (const mk_share *share = s->shares; share < s->shares + s->count; share++) {
        uint64_t bytes = share->sizes->bytes[share->settled ? share->step : step];
        total = bytes > MK_OUT_OF_REACH - total ? MK_OUT_OF_REACH : total + bytes;
    }
    return total;
}

// At most a decade, as fine searches are slow.
static int steps_between(uint64_t a, uint64_t b)
{
    int steps = 1;
    for (double lower = (double)MK_MIN(a, b) * GROWTH_A_STEP; steps < 20 && lower < (double)MK_MAX(a, b);
         steps++)
        lower *= GROWTH_A_STEP;
    return steps;
}

// Lowers `*fitting`, which is a step that fits or MK_BUDGET_STEPS, as far as it will go.
static bool find_finest_step(const split *s, int step, int *fitting)
{
    int too_fine = -1, least_stride = 1;
    for (bool fitted = false; *fitting - too_fine > 1;) {
        step = MK_MIN(MK_MAX(step, too_fine + 1), *fitting - 1);
        if (!s->find(s->argument, step))
            return false;
        uint64_t total = total_at(s, step);
        bool fits = total <= s->budget;
        *(fits ? fitting : &too_fine) = step;
        // Where sizes hardly change, guesses would creep.
        least_stride = fits == fitted ? MK_MIN(2 * least_stride, 20) : 1;
        fitted = fits;
        int stride = MK_MAX(steps_between(total, s->budget), least_stride);
        if (too_fine >= 0 && *fitting < MK_BUDGET_STEPS)
            stride = MK_MIN(stride, (*fitting - too_fine) / 2);
        step += fits ? -stride : stride;
    }
    return true;
}

// NULL if all are settled.
static mk_share *fastest_growing(const split *s, int step)
{
    mk_share *fastest = NULL;
    double most = 0;
    for (mk_share *share = s->shares; share < s->shares + s->count; share++) {
        double growth = (double)share->sizes->bytes[step - 1] - (double)share->sizes->bytes[step];
        if (!share->settled && (!fastest || growth > most)) {
            fastest = share;
            most = growth;
        }
    }
    return fastest;
}

bool mk_split_budget(mk_share *shares, uint32_t count, uint64_t budget, mk_size_finder *find, void *argument,
                     uint64_t *bytes)
{
    const split s = {shares, count, budget, find, argument};
    int fitting = MK_BUDGET_STEPS;
    for (uint32_t open = count; open > 0; open--) {
        if (!find_finest_step(&s, open == count ? FIRST_STEP : fitting - 1, &fitting))
            return false;
        int step = MK_MIN(fitting, MK_BUDGET_STEPS - 1);
        for (uint32_t i = 0; i < count; i++)
            shares[i].step = shares[i].settled ? shares[i].step : step;
        *bytes = total_at(&s, step);
        if (step == 0 || (double)*bytes >= ENOUGH_SPENT * (double)budget)
            break;
        fastest_growing(&s, step)->settled = true;
    }
    return true;
}
