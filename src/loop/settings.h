/* What a loop's settings add to its runs. */
#ifndef PL_LOOP_SETTINGS_H
#define PL_LOOP_SETTINGS_H

#include "src/objects.h"

enum { STAGE_BEFORE, STAGE_AFTER };

/* Gives the stage the loop's present symbols. */
pl_status pl_stage_update(pl_loop *loop, int stage);

/* For a loop over bonds, around its run: that no bond can be met twice, and that each was met. */
pl_status pl_bonds_check_box(const pl_loop *loop);
pl_status pl_bonds_check_found(pl_loop *loop);

#endif
