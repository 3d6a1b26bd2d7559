#include "tools/common/program.h"

#include "tools/common/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void read_options(program *self, poptContext context) {
    int outcome = poptGetNextOpt(context);
    if (outcome < -1)
        problem_note(&self->trouble, "%s: %s; see --help", poptBadOption(context, 0),
                     poptStrerror(outcome));
    const char *file = self->takes_file ? poptGetArg(context) : NULL;
    if (file && !(self->file = strdup(file)))
        problem_note(&self->trouble, "out of memory");
    if (poptPeekArg(context))
        problem_note(&self->trouble, "unexpected argument %s; see --help", poptPeekArg(context));
}

/* True if there is work to do. */
static bool read_command_line(program *self, int argc, const char **argv) {
    int help = 0, version = 0;
    struct poptOption general[] = {
        {"json", 0, POPT_ARG_NONE, &self->json, 0, "print the report as one JSON object", NULL},
        {"help", 'h', POPT_ARG_NONE, &help, 0, "print this help", NULL},
        {"version", 0, POPT_ARG_NONE, &version, 0, "print the version", NULL},
        POPT_TABLEEND};
    struct poptOption all[] = {{NULL, 0, POPT_ARG_INCLUDE_TABLE, self->options, 0, NULL, NULL},
                               {NULL, 0, POPT_ARG_INCLUDE_TABLE, general, 0, NULL, NULL},
                               POPT_TABLEEND};
    poptContext context = poptGetContext(self->name, argc, argv, all, 0);
    if (!context)
        return FAIL_MEMORY(&self->trouble);
    poptSetOtherOptionHelp(context, self->usage);
    read_options(self, context);
    if (help) {
        printf("%s\n\n", self->about);
        poptPrintHelp(context, stdout, 0);
        printf("\nExamples:\n%s\nExit status: 0 good, 1 a failed check, 2 bad usage or unreadable "
               "input.\n",
               self->examples);
    } else if (version) {
        printf("%s %s\n", self->name, parapet_version());
    }
    poptFreeContext(context);
    return !help && !version && !problem_found(&self->trouble);
}

static void print_trouble(const program *self) {
    fprintf(stderr, "%s: %s\n", self->name, self->trouble.text);
    if (!self->json)
        return;
    report summary = report_begin();
    report_text(&summary, summary.root, "error", self->trouble.text);
    report_print(&summary, &(problem){0});
}

int program_main(program *self, int argc, const char **argv, int run(program *, void *),
                 void *settings) {
    int status = read_command_line(self, argc, argv) ? run(self, settings) : EXIT_GOOD;
    if (fflush(stdout) != 0 || ferror(stdout))
        problem_note(&self->trouble, "standard output: %s", strerror(errno));
    if (problem_found(&self->trouble)) {
        print_trouble(self);
        status = status == EXIT_GOOD ? EXIT_UNUSABLE : status;
    }
    for (const struct poptOption *option = self->options; option->longName; option++)
        if ((option->argInfo & POPT_ARG_MASK) == POPT_ARG_STRING)
            free(*(char **)option->arg);
    free(self->file);
    return status;
}

bool option_within(problem *trouble, const char *option, double value, double least, double most) {
    return (value >= least && value <= most) ||
           FAIL(trouble, "%s: %.16g is not within %.16g to %.16g", option, value, least, most);
}

parapet_engine *engine_named(const char *name, problem *trouble) {
    parapet_engine_config config = parapet_engine_config_default();
    if (name && !parapet_engine_kind_from_name(name, &config.kind)) {
        problem_note(trouble, "--engine: \"%s\" is not one of: auto, cuda, cpu", name);
        return NULL;
    }
    parapet_engine *engine;
    parapet_status status = parapet_engine_create(&config, &engine);
    if (status == PARAPET_OK)
        return engine;
    const char *reason = status == PARAPET_NO_GPU ? parapet_gpu_problem(config.device) : NULL;
    problem_note(trouble, "--engine %s: %s", name ? name : "auto",
                 reason ? reason : parapet_status_text(status));
    return NULL;
}
