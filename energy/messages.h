/*
 * Min-sum message passing. The message from p to q is
 *
 *     M_pq(b) = min over a of (share * B_p(a) - M_qp(a) + w_pq V(a, b)),
 *
 * where the belief B_p is D_p plus every message into p. The methods differ only in the order of
 * the nodes, in which neighbours they send to, and in the share:
 *
 *     bp      colour by colour, to all neighbours, with share 1
 *     trws    in order to the later ones, and back; 1 over the count of chains through p
 *     dp      from the leaves to the roots, once, with share 1
 *
 * In each order the two ends of an edge take turns, so an edge stores one message, which its
 * receiver replaces with the reply. A cycle leaves them all pointing to the earlier end. Labels are
 * then chosen in order, from the labels of earlier neighbours and the messages of later ones.
 */
#ifndef HPGC_ENERGY_MESSAGES_H
#define HPGC_ENERGY_MESSAGES_H

#include "energy/optimiser.h"
#include "kernels/messages.h"

/* The messages of a model, in one of two layouts. */
typedef struct messenger {
    void *state;
    hpgc_status (*cycle)(void *state, scalar *bound); /* which means something only for TRW-S */
    hpgc_status (*decode)(void *state, int32_t *labels);
} messenger;

/* Runs the cycles of `result.method`. */
hpgc_status hpgc_run_messenger(optimiser *self, const messenger *messages);

/*
 * Each sets up its layout and runs it. The grid's does nothing for a model that it does not suit.
 */
hpgc_status hpgc_pass_on_grid(optimiser *self, bool *suited);
hpgc_status hpgc_pass_on_graph(optimiser *self);

/* The greatest magnitude among some of a field's costs. */
hpgc_status hpgc_greatest_cost(const field *costs, const char *values, int64_t count,
                               double *greatest);

/* The same for V. */
hpgc_status hpgc_greatest_v(const field *costs, double *greatest);

/* One for each worker, ready for use once the arena has memory. */
message_space *hpgc_carve_spaces(const field *costs, const message_kernel *kernel, arena *block);

INLINE const message_kernel *message_kernel_for(const field *costs, int lane_bits)
{
    const message_kernel *const *kernel = hpgc_message_kernels;
    while ((*kernel)->lane_bits != lane_bits || (*kernel)->simd != costs->kernel->simd)
        kernel++;
    return *kernel;
}

/* These three describe a V that is a formula, as message_space does. */
INLINE double slope_of(const field *costs)
{
    return (double)(scalar_of(costs, costs->rule.linear) + scalar_of(costs, costs->rule.quadratic));
}

INLINE double cap_of(const field *costs)
{
    return (double)scalar_of(costs, costs->rule.cap);
}

INLINE int power_of(const field *costs)
{
    return scalar_of(costs, costs->rule.quadratic) > 0 ? 2 : slope_of(costs) < cap_of(costs);
}

INLINE bool is_one_pass(hpgc_method method)
{
    return method == HPGC_METHOD_DP || method == HPGC_METHOD_SCANLINE;
}

#endif
