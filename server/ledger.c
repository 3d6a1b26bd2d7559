/* An update is one atomic addition; the accounts are searched only when memory has run out. */
#include "server/ledger.h"

#include <utlist.h>

bool parapet_ledger_open(parapet_ledger *ledger, parapet_account *account) {
    pthread_mutex_lock(&ledger->mutex);
    bool has_room = ledger->open_count < ledger->terms->connections_max;
    if (has_room) {
        ledger->open_count++;
        account->number = ++ledger->last_number;
        DL_APPEND(ledger->accounts, account);
    }
    pthread_mutex_unlock(&ledger->mutex);
    return has_room;
}

void parapet_ledger_close(parapet_ledger *ledger, parapet_account *account) {
    if (!account->number)
        return;
    pthread_mutex_lock(&ledger->mutex);
    ledger->open_count--;
    account->number = 0;
    DL_DELETE(ledger->accounts, account);
    pthread_mutex_unlock(&ledger->mutex);
}

/* NULL if those not yet evicted fit the limit. */
static parapet_account *next_to_evict(const parapet_ledger *ledger) {
    parapet_account *largest = NULL;
    size_t total = 0, most = 0;
    for (parapet_account *account = ledger->accounts; account; account = account->next) {
        size_t bytes = account->is_evicted ? 0 : account->bytes;
        total += bytes;
        if (bytes > most) {
            most = bytes;
            largest = account;
        }
    }
    return total > ledger->terms->memory_bytes_max ? largest : NULL;
}

void parapet_ledger_update(parapet_ledger *ledger, parapet_account *account, size_t bytes) {
    size_t before = atomic_load_explicit(&account->bytes, memory_order_relaxed);
    if (bytes == before)
        return;
    atomic_store_explicit(&account->bytes, bytes, memory_order_relaxed);
    size_t total = atomic_fetch_add(&ledger->bytes, bytes - before) + (bytes - before);
    if (bytes < before || total <= ledger->terms->memory_bytes_max)
        return;
    pthread_mutex_lock(&ledger->mutex);
    for (parapet_account *largest; (largest = next_to_evict(ledger));) {
        largest->is_evicted = true;
        parapet_mailbox_post_eviction(largest->mailbox);
    }
    pthread_mutex_unlock(&ledger->mutex);
}
