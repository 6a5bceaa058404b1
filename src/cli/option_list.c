#include "cli/option_list.h"

#include <stdio.h>
#include <string.h>

#include "render/layout.h"

enum { HELP_COLUMN = 26 };

static const lca_option device_option = {"device", "FILE",
                                         "deviceQuery, nvidia-smi or a device file; - is stdin"};
static const lca_option index_option = {"index", "N",
                                        "which GPU of the dump or the machine, from 0"};
static const lca_option from_option = {"from", "FILE",
                                       "a binary, PTX, build log, ncu output or Triton cache"};
static const lca_option kernel_option = {"kernel", "NAME", "which of its kernels, mangled or not"};
static const lca_option launches_option = {"launches", "FILE",
                                           "judge each launch that this launch file lists"};
static const lca_option json_option = {"json", NULL, "print one JSON object per line"};
static const lca_option help_option = {"help", NULL, "print this help"};

static void add(option_list *list, const char *heading, const lca_option *option, size_t offset)
{
    bool has_letter = option == &help_option || strcmp(option->name, "output") == 0;
    list->items[list->count++] =
        (listed_option){option, heading, (char)(has_letter ? option->name[0] : 0), offset};
}

static void add_range(option_list *list, const char *heading, lca_option_id first,
                      lca_option_id last)
{
    for (lca_option_id id = first; id <= last; id++)
        add(list, heading, lca_option_at(id), 0);
}

void list_options(const command_syntax *syntax, option_list *list)
{
    list->count = 0;
    if (syntax->takes & TAKES_GPU)
        add_range(list, "Device", LCA_OPTION_GPU, LCA_OPTION_SMEM_PER_SM);
    if (syntax->takes & TAKES_DUMP) {
        add(list, "Device", &device_option, offsetof(command_arguments, device_path));
        add(list, "Device", &index_option, offsetof(command_arguments, index));
    }
    if (syntax->takes & TAKES_FROM) {
        add(list, "Kernel", &from_option, offsetof(command_arguments, from_path));
        add(list, "Kernel", &kernel_option, offsetof(command_arguments, kernel_name));
    }
    if (syntax->takes & TAKES_LAUNCHES)
        add(list, "Kernel", &launches_option, offsetof(command_arguments, launches_path));
    if (syntax->takes & TAKES_KERNEL)
        add_range(list, "Kernel", LCA_OPTION_REGS, LCA_OPTION_CARVEOUT);
    if (syntax->takes & TAKES_PROBLEM)
        add_range(list, "Problem", LCA_OPTION_SIZE, LCA_OPTION_TEXTBOOK);
    if (syntax->takes & TAKES_ANSWER)
        add_range(list, "Options", LCA_OPTION_TOP, LCA_OPTION_EXPLAIN);
    for (size_t i = 0; i < syntax->option_count && i < MAX_OWN_OPTIONS; i++)
        add(list, "Options", &syntax->options[i],
            offsetof(command_arguments, own) + i * sizeof(const char *));
    if (syntax->takes & TAKES_JSON)
        add(list, "Options", &json_option, offsetof(command_arguments, json));
    add(list, "Options", &help_option, 0);
}

static void write_option(const listed_option *listed, lca_text *out)
{
    const lca_option *option = listed->option;
    size_t start = out->length;
    lca_text_add(out, "  ");
    if (listed->letter)
        lca_text_add(out, "-%c, ", listed->letter);
    lca_text_add(out, "--%s", option->name);
    if (option->value)
        lca_text_add(out, " %s", option->value);
    int width = (int)(out->length - start);
    if (width >= HELP_COLUMN) {
        lca_text_add(out, "\n");
        width = 0;
    }
    lca_text_add(out, "%*s", HELP_COLUMN + 1 - width, "");
    lca_write_wrapped(option->help, HELP_COLUMN + 1, out);
}

void write_help(const command_syntax *syntax, const option_list *list, lca_text *out)
{
    lca_text_add(out, "Usage: lcadvise %s%s%s\n%s", syntax->name ? syntax->name : "",
                 syntax->name ? " " : "", syntax->synopsis, syntax->about);
    for (size_t i = 0; i < list->count; i++) {
        if (i == 0 || strcmp(list->items[i].heading, list->items[i - 1].heading) != 0)
            lca_text_add(out, "\n%s:\n", list->items[i].heading);
        write_option(&list->items[i], out);
    }
    if (syntax->closing)
        lca_text_add(out, "\n%s", syntax->closing);
}

void spelling_consider(spelling *search, const char *name)
{
    size_t distance = lca_edit_distance(search->typed, name);
    bool shares_start = strlen(search->typed) >= 3 && strncmp(search->typed, name, 3) == 0;
    if ((shares_start || distance <= 1 + strlen(name) / 6) &&
        (!search->nearest || distance < search->distance)) {
        search->nearest = name;
        search->distance = distance;
    }
}
