/* The real sample counts behind weights that may be periods or microseconds. */
#ifndef PG_STATS_QUANTUM_H
#define PG_STATS_QUANTUM_H

#include <stddef.h>

/* The weight of one sample, given the weights of a run's stacks (zeros are ignored). It is 1 unless many stacks
 * show another, so a few typed round numbers count at face value; and 0 if the weights are not counts at all. */
double pg_infer_quantum(const double *weights, size_t count);

#endif
