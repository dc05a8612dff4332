/* This CPU's instructions and model, as parts of the cache's keys. */
#include "gen/jit/cpu.h"

#if defined(__x86_64__)

#include <cpuid.h>

typedef struct {
    unsigned eax, ebx, ecx, edx;
} registers;

/* A leaf that the CPU lacks reads as zeros. */
static registers query(unsigned leaf, unsigned subleaf)
{
    registers answer = {0};
    __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
    return answer;
}

/* XCR0: the register files that the operating system saves, and so lets a program use. */
static unsigned enabled_registers(void)
{
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

void pl_cpu_describe(pl_text *description)
{
    /* Leaf 7's EDX also lists security mitigations, which vary with the microcode. These are its
     * AVX-512 (2, 3, 8, 23), SERIALIZE (14) and AMX (22, 24, 25) bits. */
    const unsigned instruction_bits = 1U << 2 | 1U << 3 | 1U << 8 | 1U << 14 | 0xfU << 22;
    const registers basic = query(1, 0), structured = query(7, 0), later = query(7, 1),
                    extended = query(0x80000001, 0);
    pl_text_printf(description, "x86-64 %x %x %x %x %x %x %x %x %x %x\n", basic.ecx, basic.edx,
                   structured.ebx, structured.ecx, structured.edx & instruction_bits, later.eax,
                   later.edx, extended.ecx, extended.edx,
                   basic.ecx & bit_OSXSAVE ? enabled_registers() : 0);
}

void pl_cpu_describe_model(pl_text *description)
{
    /* The family, model and stepping, then the three leaves that spell the name. */
    pl_text_printf(description, "%x", query(1, 0).eax);
    for (unsigned leaf = 0x80000002; leaf <= 0x80000004; leaf++) {
        const registers name = query(leaf, 0);
        pl_text_printf(description, " %x %x %x %x", name.eax, name.ebx, name.ecx, name.edx);
    }
    pl_text_printf(description, "\n");
}

#else

#include "gen/jit/file.h"

#include <sys/auxv.h>
#include <sys/utsname.h>

void pl_cpu_describe(pl_text *description)
{
    struct utsname system = {0};
    uname(&system);
    pl_text_printf(description, "%s %lx %lx\n", system.machine, getauxval(AT_HWCAP),
                   getauxval(AT_HWCAP2));
}

void pl_cpu_describe_model(pl_text *description)
{
    pl_file_read("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", description);
}

#endif
