#include "platform/windows/system.h"

uint32_t mk_os_core_count(void)
{
    // The mask is empty once a process spans several groups of 64.
    DWORD_PTR ours;
    DWORD_PTR all;
    if (GetProcessAffinityMask(GetCurrentProcess(), &ours, &all) && ours)
        return (uint32_t)__builtin_popcountll(ours);
    return max(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

void mk_os_sleep(uint32_t milliseconds)
{
    Sleep(milliseconds);
}
