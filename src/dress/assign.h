// The assignment problem: give each row a column of its own, for the largest total gain.
#ifndef MK_DRESS_ASSIGN_H
#define MK_DRESS_ASSIGN_H

#include <stdint.h>

enum {
    MK_ASSIGN_MAX = 32
};

typedef struct mk_assignment_problem {
    uint32_t rows, columns;
    float gains[MK_ASSIGN_MAX][MK_ASSIGN_MAX]; // finite, and none below 0
    uint32_t column_of[MK_ASSIGN_MAX];         // the result; MK_NONE for a row that gains nothing
} mk_assignment_problem;

// Returns the total.
float mk_assign(mk_assignment_problem *problem);

#endif
