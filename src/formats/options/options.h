/* The options as people type them: set by name and value text. The command, the page and the
 * exercises all ask through this, so they read the same text the same way. Needs only libc. */
#ifndef LCA_FORMATS_OPTIONS_OPTIONS_H
#define LCA_FORMATS_OPTIONS_OPTIONS_H

#include "base/text.h"
#include "formats/options/access.h"

typedef struct lca_option {
    const char *name;  /* "regs" */
    const char *value; /* What the help calls its value, or NULL for a switch. */
    const char *help;
} lca_option;

typedef enum lca_option_id {
    /* The device. */
    LCA_OPTION_GPU,
    LCA_OPTION_SMS,
    LCA_OPTION_THREADS_PER_SM,
    LCA_OPTION_MAX_BLOCKS_PER_SM,
    LCA_OPTION_REGS_PER_SM,
    LCA_OPTION_SMEM_PER_SM,
    /* The kernel. */
    LCA_OPTION_REGS,
    LCA_OPTION_SMEM,
    LCA_OPTION_BARRIERS,
    LCA_OPTION_DYNAMIC_SMEM,
    LCA_OPTION_SMEM_PER_THREAD,
    LCA_OPTION_HALO,
    LCA_OPTION_CARVEOUT,
    /* The problem. */
    LCA_OPTION_SIZE,
    LCA_OPTION_MAPPING,
    LCA_OPTION_PER_THREAD,
    LCA_OPTION_EXACT,
    LCA_OPTION_ANY_BLOCK,
    LCA_OPTION_BLOCK,
    LCA_OPTION_GRID,
    LCA_OPTION_MAX_BLOCK,
    LCA_OPTION_MULTIPLE,
    LCA_OPTION_POW2,
    LCA_OPTION_SQUARE,
    LCA_OPTION_COOPERATIVE,
    LCA_OPTION_CLUSTER,
    LCA_OPTION_ACCESS,
    LCA_OPTION_TEXTBOOK,
    /* The answer. */
    LCA_OPTION_TOP,
    LCA_OPTION_BLOCKS_PER_SM,
    LCA_OPTION_EXPLAIN,
    LCA_OPTION_COUNT
} lca_option_id;

const lca_option *lca_option_at(lca_option_id id);

/* What one option was set to: a number, the sides of a shape, an lca_mapping, or 1 for a switch. */
typedef struct lca_setting {
    unsigned count; /* Of numbers; 0 if the option was not given. */
    uint64_t numbers[3];
} lca_setting;

/* Starts as {0}, owns no memory, and may be copied. */
typedef struct lca_options {
    lca_setting settings[LCA_OPTION_COUNT];
    char gpu[256]; /* As typed, as is the next. */
    char access[LCA_ACCESS_BYTES];
    bool about_warps; /* The command itself asks only how the block's warps lie. */
} lca_options;

/* `name` has no dashes, and `value` is ignored for a switch. LCA_ERR_ARGUMENT for an unknown name,
 * a bad value, or a second value that differs from the first; LCA_ERR_NOT_FOUND for a GPU. */
lca_status lca_options_set(lca_options *options, const char *name, const char *value);

static inline bool lca_options_has(const lca_options *options, lca_option_id id)
{
    return options->settings[id].count > 0;
}

/* The option's first number, or 0 if it was not given. */
static inline uint64_t lca_options_number(const lca_options *options, lca_option_id id)
{
    return options->settings[id].numbers[0];
}

/* What --access was set to, or NULL. */
static inline const char *lca_options_access(const lca_options *options)
{
    return lca_options_has(options, LCA_OPTION_ACCESS) ? options->access : NULL;
}

/* Whether they give any of an SM's limits, which with no GPU named make an invented one. */
bool lca_options_invent(const lca_options *options);

/* Whether, with no kernel from a file, they ask only how warps lie on the data. That needs neither
 * a kernel's figures nor a certain GPU. */
bool lca_options_ask_only_of_warps(const lca_options *options);

/* The device to advise for: `source` (from a dump or a live GPU), or else --gpu, or else an
 * invented one; each with --sms and the limits that were given. */
lca_status lca_options_device(const lca_options *options, const lca_device *source,
                              lca_device *device);

/* The kernel and the problem. `source` is a kernel from a file, or NULL; numbers that were given
 * override its own. LCA_ERR_ARGUMENT if options contradict each other or --regs is missing. */
lca_status lca_options_launch(const lca_options *options, const lca_kernel *source,
                              lca_kernel *kernel, lca_problem *problem);

/* How many choices to ask for: --top, or a few. */
size_t lca_options_top(const lca_options *options);

/* The three above, then lca_advise(), whose contract it has. Either source may be NULL. */
lca_status lca_options_advise(const lca_options *options, const lca_device *device,
                              const lca_kernel *kernel, lca_advice **advice);

/* What to show beside the advice's own notes: `caveat` (of a kernel from a file, or NULL) unless
 * an option overrides it, and how the options were taken. Returns the count. */
size_t lca_options_notes(const lca_options *options, const lca_note *caveat, lca_note notes[2]);

/* Appends the options as a shell would take them, each after a space: " --gpu t4 --regs 32". */
void lca_options_write(const lca_options *options, lca_text *out);

/* Appends a space and one word, in quotes if a shell needs them. */
void lca_write_shell_word(const char *word, lca_text *out);

/* The alias of a well-known GPU of each generation, oldest first; NULL past the last. */
const char *lca_well_known_gpu(size_t index);

#endif
