/* CUDA source becomes a cubin, by way of NVRTC and the cache. */
#ifndef PL_CUDA_COMPILER_H
#define PL_CUDA_COMPILER_H

#include "cuda/gpu.h"
#include "src/base/text.h"

/* When NVRTC rejects the source, the status is PL_ERROR_BODY and `diagnostics` has its errors, as
 * `file:line:column: error: words`. The caller frees both texts in any case. */
pl_status pl_cubin_compile(const char *source, int architecture, pl_text *diagnostics,
                           pl_text *cubin);

/* The same from the cache if it is there, and then loaded. */
pl_status pl_cubin_load(pl_gpu *gpu, const char *source, pl_text *diagnostics,
                        pl_gpu_module **module);

#endif
