/* Counts the allocations of everything that is linked statically, and makes them fail on request.
 */
#ifndef TESTS_ROBUST_HEAP_H
#define TESTS_ROBUST_HEAP_H

#include <stdbool.h>
#include <stddef.h>

size_t heap_live_bytes(void);

/* Lets `count` more allocations succeed and fails the next, and with `stays` all after it too. */
void heap_fail_after(long count, bool stays);

/* Ends that, and tells whether any did fail. */
bool heap_recover(void);

#endif
