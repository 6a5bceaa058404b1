/* A sheet to print or to put on a course's site. */
#include "render/markup.h"
#include "teach/sheet_formats.h"

static void add(lca_text *out, const char *before, const char *text, const char *after)
{
    lca_text_add(out, "%s", before);
    lca_markup_add(out, LCA_MARKUP_MARKDOWN, text);
    lca_text_add(out, "%s", after);
}

void lca_markdown_begin(const lca_sheet *sheet, lca_text *out)
{
    add(out, "# CUDA launches: sheet ", sheet->seed, "\n\n");
    lca_markup_add_lines(out, LCA_MARKUP_MARKDOWN, "- ", lca_sheet_rules(sheet), "\n");
}

void lca_markdown_question(const lca_exercise *exercise, lca_text *out)
{
    lca_text_add(out, "\n## %zu. %s\n\n", exercise->number, exercise->kind->title);
    if (exercise->given.length)
        add(out, "> ", lca_text_string(&exercise->given), "\n\n");
    add(out, "", lca_text_string(&exercise->question), exercise->option_count ? "\n\n" : "\n");
    for (size_t i = 0; i < exercise->option_count; i++) {
        lca_text_add(out, "- (%c) ", (int)('a' + i));
        add(out, "", exercise->offered[i].text, "\n");
    }
}

void lca_markdown_solution(const lca_exercise *exercise, lca_text *out)
{
    lca_text_add(out, "\n## Solution %zu. %s\n\n", exercise->number, exercise->kind->title);
    lca_markup_add_lines(out, LCA_MARKUP_MARKDOWN, "- ", lca_text_string(&exercise->working), "\n");
    lca_text_add(out, "\n**Answer: ");
    if (exercise->form == LCA_ANSWER_OPTION)
        lca_text_add(out, "(%c) ", 'a' + (int)exercise->answer);
    add(out, "", lca_exercise_answer(exercise).text, "**\n\nCheck it:\n\n    ");
    lca_exercise_command(exercise, out);
    lca_text_add(out, "\n");
}
