/* Walking a folder of samples beside their expected.tsv, in each form that people save them in. */
#ifndef LCA_TESTS_IO_SAMPLES_H
#define LCA_TESTS_IO_SAMPLES_H

#include <stdio.h>
#include <string.h>

#include "base/decode.h"
#include "base/file.h"
#include "suite.h"

/* Adds what a reader makes of the bytes, in the words of expected.tsv. */
typedef lca_status summarise(const char *bytes, size_t length, lca_text *summary);

typedef struct sample {
    const char *name;
    const char *text;
    const char *expected;
    summarise *read;
} sample;

static inline lca_text load_sample(const char *folder, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%s", TEST_DATA, folder, name);
    lca_file file;
    ASSERT_OK(lca_file_read(path, LCA_MIB, &file));
    lca_text text = {0};
    lca_text_append(&text, file.bytes, file.length);
    lca_file_close(&file);
    return text;
}

static inline void for_each_sample(const char *folder, summarise *read, void (*check)(sample *))
{
    lca_text table = load_sample(folder, "expected.tsv");
    size_t count = 0;
    char *rest = table.bytes;
    for (char *line; (line = lca_next_line(&rest));) {
        char *tab = strchr(line, '\t');
        if (!tab)
            continue;
        *tab = '\0';
        lca_text text = load_sample(folder, line);
        check(&(sample){line, text.bytes, tab + 1, read});
        lca_text_free(&text);
        count++;
    }
    ck_assert_uint_gt(count, 0);
    lca_text_free(&table);
}

static inline void assert_reads(const sample *one, const char *bytes, size_t length,
                                const char *form)
{
    lca_text summary = {0};
    lca_status status = one->read(bytes, length, &summary);
    const char *got = status == LCA_OK ? lca_text_string(&summary) : lca_error();
    bool is_right = strncmp(one->expected, "error: ", 7) == 0
                        ? status != LCA_OK && strstr(got, one->expected + 7)
                        : strcmp(got, one->expected) == 0;
    ck_assert_msg(is_right, "%s, %s:\n  got %s\n  not %s", one->name, form, got, one->expected);
    lca_text_free(&summary);
}

/* Each line between `before` and `after`. A '#' in `before` becomes the line's number. */
static inline lca_text rewrite_lines(const char *text, const char *before, const char *after)
{
    lca_text made = {0};
    int split = (int)strcspn(before, "#");
    for (int number = 1; *text; number++) {
        int length = (int)strcspn(text, "\n");
        lca_text_add(&made, "%.*s", split, before);
        if (before[split])
            lca_text_add(&made, "%d%s", number, before + split + 1);
        lca_text_add(&made, "%.*s%s", length, text, after);
        text += length + (text[length] != '\0');
    }
    return made;
}

static inline void check_as_saved(sample *one)
{
    static const char *const forms[][2] = {
        {"", "\n"}, {"", "\r\n"}, {"", "\r"}, {"\033[1;32m", "\033[0m\033(B\n"}};
    for (size_t i = 0; i < LCA_COUNT(forms); i++) {
        lca_text made = rewrite_lines(one->text, forms[i][0], forms[i][1]);
        assert_reads(one, made.bytes, made.length, "with other line ends or colours");
        lca_text_free(&made);
    }
    assert_reads(one, one->text, strlen(one->text) - 1, "with no last newline");
    static const char *const marks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
    for (size_t i = 0; i < LCA_COUNT(marks); i++) {
        lca_text made = {0};
        lca_text_add(&made, "%s", marks[i]);
        for (const char *at = one->text; *at; at++)
            lca_text_append(&made, (const char[]){0, *at, 0} + (i != 2), i ? 2 : 1);
        assert_reads(one, made.bytes, made.length, "with a byte-order mark");
        lca_text_free(&made);
    }
}

static inline void check_with_prefixes(sample *one)
{
    static const char *const prefixes[] = {"  3: ",
                                           "2031-05-06T07:08:09.#0000Z ",
                                           "build (12.4)\tRun make\t2031-05-06T07:08:#.5Z ",
                                           "app-1  | ",
                                           "[1,0]<stdout>:",
                                           "[07:08:#] INFO ",
                                           "#:",
                                           "> ",
                                           "// "};
    /* JSON, and lines that were wrapped, do not come with prefixes. */
    if (strstr(one->name, ".json") || strstr(one->name, "wrapped"))
        return;
    for (size_t i = 0; i < LCA_COUNT(prefixes); i++) {
        lca_text made = rewrite_lines(one->text, prefixes[i], "\n");
        assert_reads(one, made.bytes, made.length, prefixes[i]);
        lca_text_free(&made);
    }
}

static inline lca_status read_sample(void *context)
{
    const sample *one = context;
    lca_text summary = {0};
    lca_status status = one->read(one->text, strlen(one->text), &summary);
    lca_text_free(&summary);
    return status;
}

#endif
