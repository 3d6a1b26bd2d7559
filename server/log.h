/* The operator's log: one line an event, on standard error. */
#ifndef PARAPET_SERVER_LOG_H
#define PARAPET_SERVER_LOG_H

/* Any thread may call it. Whatever a client wrote must be quoted first, as a label's JSON is. */
__attribute__((format(printf, 1, 2))) void parapet_log(const char *format, ...);

#endif
