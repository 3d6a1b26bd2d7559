/* Who is connected and how much memory each holds, across all loops. */
#ifndef PARAPET_SERVER_LEDGER_H
#define PARAPET_SERVER_LEDGER_H

#include "server/mailbox.h"
#include "server/terms.h"

typedef struct parapet_account {
    parapet_mailbox *mailbox; /* told when the account is evicted */
    uint64_t number;          /* from 1, in the order opened; 0 if it is not open */
    _Atomic size_t bytes;
    atomic_bool is_evicted;
    struct parapet_account *prev, *next;
} parapet_account;

typedef struct parapet_ledger {
    const parapet_terms *terms;
    _Atomic size_t bytes;
    pthread_mutex_t mutex; /* over the rest */
    parapet_account *accounts;
    uint64_t open_count, last_number;
} parapet_ledger;

/* False if the server has all the connections that it may. */
bool parapet_ledger_open(parapet_ledger *ledger, parapet_account *account);

/* Does nothing to an account that is not open. */
void parapet_ledger_close(parapet_ledger *ledger, parapet_account *account);

/* Records what the account holds now. If the total passes the limit, the largest holders are marked
 * as evicted until the others fit; it is for their loops to drop them. */
void parapet_ledger_update(parapet_ledger *ledger, parapet_account *account, size_t bytes);

#endif
