/* Memory that a system's runs borrow. */
#include "src/workspace.h"

pl_status pl_workspace_reserve_searches(pl_workspace *workspace, int threads)
{
    PL_TRY(PL_GROW(workspace->searches, threads, workspace->search_count));
    while (workspace->search_count < threads)
        workspace->searches.at[workspace->search_count++] = (pl_search){0};
    return PL_OK;
}

void pl_workspace_free(pl_workspace *workspace)
{
    for (int k = 0; k < workspace->search_count; k++)
        pl_search_free(&workspace->searches.at[k]);
    pl_buffer_free(&workspace->searches.raw);
    pl_buffer_free(&workspace->scratch);
    pl_buffer_free(&workspace->thread_buffers);
    pl_buffer_free(&workspace->cargo.raw);
    pl_buffer_free(&workspace->block_order.raw);
    pl_buffer_free(&workspace->mail.outgoing);
    pl_buffer_free(&workspace->mail.incoming);
}
