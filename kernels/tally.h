/*
 * Counting a kernel's operations at source level.
 *
 * A counted kernel wraps each expression in one of three marks:
 *
 *     DO(c = a + b);          a statement, or any expression
 *     if (IS(a == b))         a condition: also one branch
 *     lane c = LET(a + b);    an initial value: also one write
 *
 * In the fast build they are mere parentheses. In the counted build each also counts how often it
 * is reached, and records its own text, from which hpgc_cost_of works out what it does. So the
 * counts cannot drift from the code.
 */
#ifndef HPGC_KERNELS_TALLY_H
#define HPGC_KERNELS_TALLY_H

#include <hpgc/counts.h>

#include "runtime/base.h"

enum { MAX_SITES = 256 };

typedef enum site_kind { STATEMENT, CONDITION, INITIAL_VALUE } site_kind;

/* What one expression does each time. */
typedef struct site_cost {
    hpgc_operations operations;
    int8_t reads[HPGC_ARRAYS], writes[HPGC_ARRAYS]; /* the part of them that is in each array */
} site_cost;

/*
 * The rules:
 *
 *   - A variable, with any members and subscripts, is one read; left of = it is one write instead,
 *     and with +=, ++ and the like it is both. Variables in a subscript are read too.
 *   - Numbers, names in capitals, and casts are free.
 *   - A call is free, as are its arguments: the function is inlined and counts its own work. To
 *     follow the pointer that it returns is to use a residual.
 *   - + - * / % are arithmetic; & | ^ ~ ! << >> are logic; == != < <= > >= are compares; ?: is a
 *     branch. Both arms of ?: count, as they do when it is compiled to a conditional move.
 */
site_cost hpgc_cost_of(const char *text, site_kind kind);

/* One worker's counts, during one task. */
typedef struct tally {
    hpgc_stage stage;
    uint64_t hits[HPGC_STAGES][MAX_SITES];
    const char *text[MAX_SITES];
    site_kind kind[MAX_SITES];
    /* Filled in as sites are first reached. A tally serves one variant of one kernel. */
    bool costed[MAX_SITES];
    site_cost cost[MAX_SITES];
} tally;

/* Adds the hits to `stages` and `traffic`, and clears them. `widths` are the arrays', in bytes. */
void hpgc_tally_drain(tally *counts, const uint8_t widths[HPGC_ARRAYS],
                      hpgc_operations stages[HPGC_STAGES], hpgc_traffic traffic[HPGC_ARRAYS]);

#if defined(COUNTED) && COUNTED
static _Thread_local tally *counting;

/* Not inlined, or a counted kernel would take ten times as long to compile. */
__attribute__((noinline)) static void hit(int site, site_kind kind, const char *text)
{
    counting->hits[counting->stage][site]++;
    counting->text[site] = text;
    counting->kind[site] = kind;
}

#define DO(...)         (hit(__COUNTER__, STATEMENT, #__VA_ARGS__), (__VA_ARGS__))
#define IS(...)         (hit(__COUNTER__, CONDITION, #__VA_ARGS__), (__VA_ARGS__))
#define LET(...)        (hit(__COUNTER__, INITIAL_VALUE, #__VA_ARGS__), (__VA_ARGS__))
#define STAGE(name)     (counting->stage = HPGC_STAGE_##name)
#define COUNT_IN(where) (counting = (where))
#else
#define DO(...)         (__VA_ARGS__)
#define IS(...)         (__VA_ARGS__)
#define LET(...)        (__VA_ARGS__)
#define STAGE(name)     ((void)0)
#define COUNT_IN(where) ((void)0)
#endif

#endif
