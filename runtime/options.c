#include "runtime/options.h"

#include "runtime/base.h"
#include "runtime/status.h"
#include "runtime/topology.h"

const char *hpgc_scheduler_name(hpgc_scheduler scheduler)
{
    static const char *const names[] = {"auto", "sweep", "hierarchical", "serial", "partitioned"};
    return (size_t)scheduler < COUNT_OF(names) ? names[scheduler] : NULL;
}

const char *hpgc_policy_name(hpgc_policy policy)
{
    static const char *const names[] = {"stealing", "static", "levels"};
    return (size_t)policy < COUNT_OF(names) ? names[policy] : NULL;
}

const char *hpgc_simd_name(hpgc_simd simd)
{
    static const char *const names[] = {"auto", "baseline", "avx2", "avx512"};
    return (size_t)simd < COUNT_OF(names) ? names[simd] : NULL;
}

/* The features asked for here are those that cmake/Kernels.cmake compiles each level with. */
bool hpgc_simd_available(hpgc_simd simd)
{
    if (simd > WIDEST_BUILT)
        return false;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                      __builtin_cpu_supports("popcnt");
    if (simd == HPGC_SIMD_AVX2)
        return avx2;
    if (simd == HPGC_SIMD_AVX512)
        return avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq");
#endif
    return simd == HPGC_SIMD_AUTO || simd == HPGC_SIMD_BASELINE;
}

static hpgc_status check(const hpgc_options *options)
{
    if (options->threads < 0 || options->threads > HPGC_MAX_THREADS)
        return FAIL(HPGC_INVALID, "threads must be from 0 to %d, not %d", HPGC_MAX_THREADS,
                    options->threads);
    if (!hpgc_scheduler_name(options->scheduler))
        return FAIL(HPGC_INVALID, "%d is not a scheduler", (int)options->scheduler);
    if (!hpgc_policy_name(options->policy))
        return FAIL(HPGC_INVALID, "%d is not a policy", (int)options->policy);
    if (!hpgc_simd_name(options->simd))
        return FAIL(HPGC_INVALID, "%d is not a SIMD level", (int)options->simd);
    if (!hpgc_simd_available(options->simd))
        return FAIL(HPGC_INVALID, "this processor, or this build, has no %s",
                    hpgc_simd_name(options->simd));
    if (options->block < 0)
        return FAIL(HPGC_INVALID, "the block size must be positive, not %d", options->block);
    const int fan_in = options->fan_in;
    if (fan_in < 0 || fan_in == 1 || (fan_in & (fan_in - 1)))
        return FAIL(HPGC_INVALID, "the fan-in must be 2, 4, 8, 16 and so on, not %d", fan_in);
    if (!options->allocator.allocate != !options->allocator.release)
        return FAIL(HPGC_INVALID, "an allocator needs both allocate and release");
    return hpgc_check_pin(options->pin);
}

hpgc_status hpgc_options_resolve(const hpgc_options *given, hpgc_options *options)
{
    *options = given ? *given : (hpgc_options){0};
    if (!options->pin)
        options->pin = "auto";
    TRY(check(options));
    if (options->simd == HPGC_SIMD_AUTO) {
        options->simd = HPGC_SIMD_AVX512;
        while (!hpgc_simd_available(options->simd))
            options->simd--;
    }
    return HPGC_OK;
}
