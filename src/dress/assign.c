// The Hungarian method, on a square that is padded with zeros. Column `size` is a spare that each search for
// an augmenting path starts from.
#include "dress/assign.h"

#include "base/job.h"

#include <math.h>

typedef struct solver {
    const mk_assignment_problem *problem;
    uint32_t size;
    double row_price[MK_ASSIGN_MAX], column_price[MK_ASSIGN_MAX + 1];
    uint32_t row_of[MK_ASSIGN_MAX + 1];
} solver;

static float gain(const mk_assignment_problem *problem, uint32_t row, uint32_t column)
{
    return row < problem->rows && column < problem->columns ? problem->gains[row][column] : 0;
}

static void add_row(solver *s, uint32_t new_row)
{
    double slack[MK_ASSIGN_MAX + 1];
    uint32_t came_from[MK_ASSIGN_MAX + 1];
    bool reached[MK_ASSIGN_MAX + 1] = {false};
    for (uint32_t c = 0; c <= MK_ASSIGN_MAX; c++) {
        slack[c] = HUGE_VAL;
        came_from[c] = s->size;
    }
    uint32_t column = s->size;
    s->row_of[column] = new_row;
    while (s->row_of[column] != MK_NONE) {
        reached[column] = true;
        uint32_t row = s->row_of[column], nearest = s->size;
        for (uint32_t c = 0; c < s->size; c++) {
            double cost = -gain(s->problem, row, c) - s->row_price[row] - s->column_price[c];
            if (!reached[c] && cost < slack[c]) {
                slack[c] = cost;
                came_from[c] = column;
            }
            if (!reached[c] && slack[c] < slack[nearest])
                nearest = c;
        }
        double step = slack[nearest];
        for (uint32_t c = 0; c <= s->size; c++) {
            if (reached[c]) {
                s->row_price[s->row_of[c]] += step;
                s->column_price[c] -= step;
            } else {
                slack[c] -= step;
            }
        }
        column = nearest;
    }
    for (; column != s->size; column = came_from[column])
        s->row_of[column] = s->row_of[came_from[column]];
}

float mk_assign(mk_assignment_problem *problem)
{
    if (problem->rows == 0)
        return 0;
    solver s = {.problem = problem, .size = MK_MAX(problem->rows, problem->columns)};
    for (uint32_t c = 0; c < s.size; c++)
        s.row_of[c] = MK_NONE;
    for (uint32_t row = 0; row < problem->rows; row++) {
        problem->column_of[row] = MK_NONE;
        add_row(&s, row);
    }
    float total = 0;
    for (uint32_t c = 0; c < s.size; c++)
        if (gain(problem, s.row_of[c], c) > 0) {
            problem->column_of[s.row_of[c]] = c;
            total += gain(problem, s.row_of[c], c);
        }
    return total;
}
