/* The series of a history while they are being searched. Private to diff/. */
#ifndef PG_DIFF_HISTORY_STUDY_H
#define PG_DIFF_HISTORY_STUDY_H

#include "diff/compare.h"
#include "diff/history/history.h"
#include "stats/changepoint.h"

/* The total, which is row 0, or one value of a function. */
struct pg_study_row {
    uint32_t function;
    bool self_only;
    double *raw, *corrected; /* per run */
    double size;             /* the mean of `raw` */
    uint32_t series;         /* which rows with the same values share; PG_NONE if it is not tested */
};

struct pg_study_function {
    uint32_t rows[2]; /* inclusive and self; 0 if it is too small to have them */
    const struct pg_history_limit *limit;
    bool selected; /* a pattern in `match` selects a frame of it */
    bool partly;   /* but not all, so its rows hold only those frames */
};

struct pg_study {
    struct pg_arena *arena;
    const struct pg_history_request *request;
    struct pg_error *err;

    struct pg_alignment alignment;
    const struct pg_aligned_run *runs; /* of all commits in turn */
    size_t run_count;
    struct pg_alignment pooled; /* the same, as one side */
    struct pg_figures figures;  /* of `pooled` */
    struct pg_timeline timeline;

    uint16_t *selected; /* per node; NULL without patterns */
    struct pg_study_function *functions;
    PG_VEC(struct pg_study_row) rows;
    struct pg_name_list unmatched; /* patterns that selected nothing */
    size_t left_out;               /* functions that have no rows because there are too many */

    bool speed_corrected;
    const double *factors; /* per run */

    PG_VEC(struct pg_series) series;
    struct pg_shifts shifts; /* the strongest first */
};

/* Aligns the sides and measures the rows, in `study->arena`. */
bool pg_study_measure(struct pg_study *study);

/* Corrects the rows for the speed of the machine, and finds their shifts. */
bool pg_study_search(struct pg_study *study);

/* The commits that lie clearly before and after a shift, each from `first` up to `end`. */
struct pg_windows {
    size_t first[2], end[2];
};

struct pg_windows pg_windows_of(const struct pg_study *study, const struct pg_shift *shift);

/* The mean of a value for each run, over one window. */
double pg_window_mean(const struct pg_study *study, const struct pg_windows *windows, size_t window,
                      const double *runs);

/* What a comparison of the windows blames. */
struct pg_suspect {
    uint32_t function, node, deepest; /* as in struct pg_cause */
    bool self_only;
    bool broad;      /* it is nearly the total */
    bool unattached; /* the growth is in a library, and no function narrower than the program is seen to call it */
    struct pg_delta amount;
};

struct pg_suspects {
    struct pg_suspect *items;
    size_t count, capacity;
};

/* Compares the windows as a gate would, with the one in which the shift's series is higher as the head. The suspects
 * live in `arena`. */
bool pg_compare_windows(struct pg_arena *arena, const struct pg_study *study, const struct pg_shift *shift,
                        struct pg_suspects *suspects);

/* One cause of one shift. */
struct pg_culprit {
    struct pg_shift shift;
    uint32_t row;
    uint32_t node, deepest; /* as in struct pg_cause */
    double collector;       /* as in struct pg_history_move */
    bool moved_together;
    bool unattached; /* as in struct pg_suspect */
    bool unwanted;   /* it has nothing to do with the frames that the user selected, or is a side effect */
};

struct pg_culprits {
    struct pg_culprit *items;
    size_t count, capacity;
};

/* Reduces the shifts of all series to their causes. */
bool pg_study_blame(struct pg_study *study, struct pg_culprits *culprits);

#endif
