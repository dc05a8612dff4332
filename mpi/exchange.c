/* The messages that keep a halo current. */
#include "mpi/exchange.h"
#include "mpi/pack.h"

#include <string.h>

static size_t cluster_bytes(const pl_cargo *cargo)
{
    return cargo->row_bytes ? PL_CLUSTER * cargo->row_bytes : sizeof(pl_cluster);
}

pl_status pl_exchange_reserve(const pl_exchange *exchange, pl_mail *mail, size_t bytes)
{
    const int most = exchange->sent_count > exchange->received_count ? exchange->sent_count
                                                                     : exchange->received_count;
    if ((size_t)most * bytes > PL_MAX_MESSAGE_BYTES)
        return PL_FAIL(PL_ERROR_LIMIT, "a rank's halo is over 8 GB");
    PL_TRY(pl_buffer_grow(&mail->outgoing, (size_t)exchange->sent_count * bytes, 0));
    return pl_buffer_grow(&mail->incoming, (size_t)most * bytes, 0);
}

static char *pack(char *to, const pl_layout *layout, const pl_cargo *cargo, const int *clusters,
                  int count)
{
    for (int k = 0, end; k < count; k = end) {
        for (end = k + 1; end < count && clusters[end] == clusters[end - 1] + 1;)
            end++;
        const size_t first = (size_t)clusters[k], length = (size_t)(end - k);
        to = cargo->row_bytes
                 ? pl_pack_rows(to, cargo->values, cargo->row_bytes,
                                layout->particles.at + PL_CLUSTER * first, PL_CLUSTER * length)
                 : mempcpy(to, (const pl_cluster *)cargo->values + first,
                           length * sizeof(pl_cluster));
    }
    return to;
}

static char *ghosts_of(const pl_exchange *exchange, const pl_cargo *cargo)
{
    return (char *)cargo->values + (cargo->row_bytes
                                        ? (size_t)exchange->first_row * cargo->row_bytes
                                        : (size_t)exchange->first_foreign * sizeof(pl_cluster));
}

/* A single cargo is received in its place, and several are sorted out afterwards. */
void pl_exchange_start(const pl_exchange *exchange, pl_mail *mail, const pl_layout *layout,
                       const pl_cargo *cargo, int count)
{
    size_t bytes = 0;
    for (int k = 0; k < count; k++)
        bytes += cluster_bytes(&cargo[k]);
    char *incoming =
        count == 1 && exchange->received_count ? ghosts_of(exchange, cargo) : mail->incoming.data;
    char *outgoing = mail->outgoing.data;
    const int *clusters = exchange->sent.at;
    for (int p = 0; p < exchange->peer_count; p++) {
        const pl_peer *peer = &exchange->peers.at[p];
        pl_team_receive(exchange->team, peer->rank, incoming, (size_t)peer->received * bytes);
        incoming += (size_t)peer->received * bytes;
        const char *message = outgoing;
        for (int k = 0; k < count; k++)
            outgoing = pack(outgoing, layout, &cargo[k], clusters, peer->sent);
        pl_team_send(exchange->team, peer->rank, message, (size_t)peer->sent * bytes);
        clusters += peer->sent;
    }
}

void pl_exchange_finish(const pl_exchange *exchange, const pl_mail *mail, const pl_cargo *cargo,
                        int count)
{
    pl_team_wait(exchange->team);
    const char *incoming = mail->incoming.data;
    size_t earlier = 0; /* clusters */
    for (int p = 0; p < exchange->peer_count && count > 1; p++) {
        const size_t received = (size_t)exchange->peers.at[p].received;
        for (int k = 0; k < count && received; k++) {
            const size_t bytes = cluster_bytes(&cargo[k]);
            memcpy(ghosts_of(exchange, &cargo[k]) + earlier * bytes, incoming, received * bytes);
            incoming += received * bytes;
        }
        earlier += received;
    }
}

void pl_exchange_return(const pl_exchange *exchange, pl_mail *mail, const void *totals,
                        size_t bytes)
{
    char *incoming = mail->incoming.data;
    const char *outgoing = totals;
    for (int p = 0; p < exchange->peer_count; p++) {
        const pl_peer *peer = &exchange->peers.at[p];
        pl_team_receive(exchange->team, peer->rank, incoming, (size_t)peer->sent * bytes);
        pl_team_send(exchange->team, peer->rank, outgoing, (size_t)peer->received * bytes);
        incoming += (size_t)peer->sent * bytes;
        outgoing += (size_t)peer->received * bytes;
    }
}

void pl_exchange_free(pl_exchange *exchange)
{
    pl_buffer_free(&exchange->peers.raw);
    pl_buffer_free(&exchange->runs.raw);
    pl_buffer_free(&exchange->sent.raw);
    pl_buffer_free(&exchange->territories.raw);
}
