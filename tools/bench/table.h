/* A table of figures, kept in the report as title, row, column. Rows and columns appear as they
 * are first used. */
#ifndef TOOLS_BENCH_TABLE_H
#define TOOLS_BENCH_TABLE_H

#include "tools/bench/bench.h"
#include "tools/bench/timing.h"

typedef struct table {
    bench *owner;
    cJSON *rows;
} table;

table table_begin(bench *owner, const char *title);
void table_put_timing(const table *self, const char *row, const char *column, timing taken);

/* A NaN leaves the cell empty. */
void table_put_number(const table *self, const char *row, const char *column, double number);

/* The cell's number or median, or NaN if it is empty. */
double table_get(const table *self, const char *row, const char *column);

/* Prints it for people, unless the report is JSON. */
void table_print(const table *self);

#endif
