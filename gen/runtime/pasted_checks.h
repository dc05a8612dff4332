/* Checking mode in a pasted body, given PL_FAULTS, the symbol that faults are offered to. Macros
 * are expanded among the user's own, so all their names are reserved ones. */

/* The body that this thread is running. A cell loop moves `own` from particle to particle. */
static _Thread_local struct {
    pl_frame *frame;
    const pl_i64 *const *own, *other;
    bool has_fault;
} pl_running;

static void pl_start_checks(pl_frame *frame, const pl_i64 *const *own, const pl_i64 *other)
{
    pl_running = (__typeof__(pl_running)){frame, own, other, false};
}

/* A particle's later faults may only follow from its first. */
static __attribute__((noinline, cold)) void pl_fault(int code, pl_i64 index)
{
    const pl_offers *earlier = pl_running.frame->data[PL_FAULTS];
    const pl_i64 id = **pl_running.own;
    const pl_i64 fault[] = {code, id, pl_running.other ? *pl_running.other : id, index};
    if (!pl_running.has_fault && !(earlier->has_any && earlier->total[1] == id))
        pl_offer(pl_running.frame, PL_FAULTS, fault, sizeof fault);
    pl_running.has_fault = true;
}

/* A pointer has the length -1. */
static inline pl_i64 pl_index(pl_i64 index, pl_i64 length, int code)
{
    if (length < 0 || (index >= 0 && index < length))
        return index;
    pl_fault(code, index);
    return 0;
}

#define pl_length_of(x, more)                                                                      \
    (__builtin_types_compatible_p(__typeof__(x), __typeof__(&(x)[0]))                              \
         ? -1                                                                                      \
         : (pl_i64)(sizeof(x) / sizeof((x)[0])) + (more))

#define pl_is_integer(x) (__builtin_classify_type(x) == __builtin_classify_type(0))

/* Division by 0 is a fault. It and division by -1 can trap, so neither reaches the machine. */
#define pl_divide_into(target, sign, code, divisor)                                                \
    ({                                                                                             \
        __typeof__((target) + (divisor)) pl_divisor = (divisor);                                   \
        if (pl_is_integer(pl_divisor) && pl_divisor == 0)                                          \
            pl_fault(code, 0), pl_divisor = 1;                                                     \
        pl_is_minus_one(pl_divisor) ? ((target) *= #sign[0] == '/' ? -1 : 0)                       \
                                    : ((target)sign pl_divisor);                                   \
    })
#define pl_divide(dividend, sign, code, divisor)                                                   \
    ({                                                                                             \
        __auto_type pl_a = +(dividend);                                                            \
        __auto_type pl_b = +(divisor);                                                             \
        __typeof__(pl_a + pl_b) pl_c = pl_a, pl_d = pl_b;                                          \
        pl_divide_into(pl_c, sign## =, code, pl_d);                                                \
    })
#define pl_is_minus_one(x)                                                                         \
    __builtin_choose_expr(pl_is_integer(x), (__typeof__(x))-1 / 2 == 0 && (x) == -1, 0)

#define pl_assign(target, sign, code, value)                                                       \
    ({                                                                                             \
        const __auto_type pl_value = +(value);                                                     \
        __auto_type pl_target = &(target);                                                         \
        const int pl_was_number = *pl_target == *pl_target;                                        \
        *pl_target sign pl_value;                                                                  \
        if (pl_value != pl_value || (pl_was_number && *pl_target != *pl_target))                   \
            pl_fault(code, 0);                                                                     \
        *pl_target;                                                                                \
    })

/* Reals that the body may write through a pointer: it must not leave more of them NaN. */
typedef struct {
    const void *values;
    pl_i64 size, length, nans;
    int code;
} pl_watch;

static pl_i64 pl_count_nans(const void *values, pl_i64 size, pl_i64 length)
{
    pl_i64 nans = 0;
    for (pl_i64 k = 0; k < length; k++)
        nans += !!isnan(size == 8 ? ((const double *)values)[k] : ((const float *)values)[k]);
    return nans;
}

static void pl_end_watch(const pl_watch *watch)
{
    if (pl_count_nans(watch->values, watch->size, watch->length) > watch->nans)
        pl_fault(watch->code, 0);
}

#define pl_start_watch(name, values, length, code)                                                 \
    const pl_watch name __attribute__((__cleanup__(pl_end_watch))) = {                             \
        values, sizeof *(values), length, pl_count_nans(values, sizeof *(values), length), code}
