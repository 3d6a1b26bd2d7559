/* Rings merge, so a loop collects everything each time that it wakes. */
#include "server/mailbox.h"

void parapet_mailbox_leave_job(parapet_mailbox *mailbox, parapet_job *job) {
    pthread_mutex_lock(&mailbox->mutex);
    job->next_away = mailbox->mail.jobs;
    mailbox->mail.jobs = job;
    pthread_mutex_unlock(&mailbox->mutex);
}

void parapet_mailbox_ring(parapet_mailbox *mailbox) {
    uv_async_send(&mailbox->bell);
}

bool parapet_mailbox_post_arrival(parapet_mailbox *mailbox, parapet_arrival arrival) {
    pthread_mutex_lock(&mailbox->mutex);
    bool posted = parapet_buffer_append(&mailbox->mail.arrivals, &arrival, sizeof arrival);
    pthread_mutex_unlock(&mailbox->mutex);
    parapet_mailbox_ring(mailbox);
    return posted;
}

static void post_flag(parapet_mailbox *mailbox, bool *flag) {
    pthread_mutex_lock(&mailbox->mutex);
    *flag = true;
    pthread_mutex_unlock(&mailbox->mutex);
    parapet_mailbox_ring(mailbox);
}

void parapet_mailbox_post_eviction(parapet_mailbox *mailbox) {
    post_flag(mailbox, &mailbox->mail.has_evictions);
}

void parapet_mailbox_post_stop(parapet_mailbox *mailbox) {
    post_flag(mailbox, &mailbox->mail.must_stop);
}

parapet_mail parapet_mailbox_collect(parapet_mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->mutex);
    parapet_mail mail = mailbox->mail;
    mailbox->mail = (parapet_mail){0};
    pthread_mutex_unlock(&mailbox->mutex);
    return mail;
}
