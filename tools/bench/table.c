#include "tools/bench/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COLUMNS_MAX = 16, ROW_NAME_WIDTH = 26, CELL_WIDTH = 18 };

table table_begin(bench *owner, const char *title) {
    report *summary = &owner->summary;
    return (table){owner, report_add(summary, summary->root, title, cJSON_CreateObject())};
}

static cJSON *row_named(const table *self, const char *name) {
    cJSON *row = cJSON_GetObjectItemCaseSensitive(self->rows, name);
    return row ? row : report_add(&self->owner->summary, self->rows, name, cJSON_CreateObject());
}

static void add_number(const table *self, cJSON *parent, const char *key, double number) {
    report_add(&self->owner->summary, parent, key, cJSON_CreateNumber(round(number * 100) / 100));
}

void table_put_timing(const table *self, const char *row, const char *column, timing taken) {
    report *summary = &self->owner->summary;
    cJSON *cell = report_add(summary, row_named(self, row), column, cJSON_CreateObject());
    add_number(self, cell, "median_us", taken.median_us);
    add_number(self, cell, "p99_us", taken.p99_us);
}

void table_put_number(const table *self, const char *row, const char *column, double number) {
    if (!isnan(number))
        add_number(self, row_named(self, row), column, number);
}

static double member(const cJSON *cell, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(cell, key));
}

double table_get(const table *self, const char *row, const char *column) {
    const cJSON *cell =
        cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(self->rows, row), column);
    return cJSON_IsObject(cell) ? member(cell, "median_us") : cJSON_GetNumberValue(cell);
}

static int decimals_for(double number) {
    return (fabs(number) < 100) + (fabs(number) < 10);
}

static void print_cell(const cJSON *cell) {
    char text[64] = "";
    double median = member(cell, "median_us"), p99 = member(cell, "p99_us");
    if (cJSON_IsObject(cell))
        snprintf(text, sizeof text, "%.*f (%.*f)", decimals_for(median), median, decimals_for(p99),
                 p99);
    else if (cell)
        snprintf(text, sizeof text, "%.*f", decimals_for(cell->valuedouble), cell->valuedouble);
    printf("%*s", CELL_WIDTH, text);
}

static size_t list_columns(const table *self, const char *names[COLUMNS_MAX]) {
    size_t count = 0;
    const cJSON *row, *cell;
    cJSON_ArrayForEach(row, self->rows) {
        cJSON_ArrayForEach(cell, row) {
            size_t known = 0;
            while (known < count && strcmp(names[known], cell->string) != 0)
                known++;
            if (known == count && count < COLUMNS_MAX)
                names[count++] = cell->string;
        }
    }
    return count;
}

void table_print(const table *self) {
    const char *columns[COLUMNS_MAX];
    size_t count = list_columns(self, columns);
    if (self->owner->json || count == 0)
        return;
    printf("\n%s\n%*s", self->rows->string, ROW_NAME_WIDTH, "");
    for (size_t i = 0; i < count; i++)
        printf("%*s", CELL_WIDTH, columns[i]);
    const cJSON *row;
    cJSON_ArrayForEach(row, self->rows) {
        printf("\n%-*s", ROW_NAME_WIDTH, row->string);
        for (size_t i = 0; i < count; i++)
            print_cell(cJSON_GetObjectItemCaseSensitive(row, columns[i]));
    }
    printf("\n");
    fflush(stdout);
}
