/* A sheet for Moodle's question bank. A blank line ends a question, so none stands inside one.
 * The text is HTML, whose escapes are the same in every Moodle; its Markdown is a dialect. */
#include "render/markup.h"
#include "teach/sheet_formats.h"

static void add(lca_text *out, const char *before, const char *text, const char *after)
{
    lca_text_add(out, "%s", before);
    lca_markup_add(out, LCA_MARKUP_GIFT, text);
    lca_text_add(out, "%s", after);
}

static void add_name(const lca_sheet *sheet, size_t number, const char *title, lca_text *out)
{
    add(out, "\n::Sheet ", sheet->seed, "");
    lca_text_add(out, ", %02zu %s::[html]", number, title);
}

/* A question with no answers is a description, which Moodle shows and does not mark. */
void lca_gift_begin(const lca_sheet *sheet, lca_text *out)
{
    lca_text_add(out, "// Import into Moodle's question bank as GIFT format.\n");
    add_name(sheet, 0, "Rules", out);
    lca_text_add(out, "<ul>");
    lca_markup_add_lines(out, LCA_MARKUP_GIFT, "<li>", lca_sheet_rules(sheet), "</li>");
    lca_text_add(out, "</ul>\n");
}

/* A grid is a short answer, in each of the ways that a student is likely to type it. */
static void add_answers(const lca_exercise *exercise, lca_text *out)
{
    static const char *const crosses[] = {"x", " x ", "×", " × ", ",", ", "};
    switch (exercise->form) {
    case LCA_ANSWER_COUNT:
        lca_text_add(out, "{#\n=%s:0\n", lca_decimal(exercise->answer, 0).text);
        break;
    case LCA_ANSWER_PERCENT:
        lca_text_add(out, "{#\n=%s:0.5\n", lca_decimal(exercise->answer, 4).text);
        break;
    case LCA_ANSWER_GRID:
        lca_text_add(out, "{\n");
        for (size_t i = 0; i < LCA_COUNT(crosses); i++)
            lca_text_add(out, "=%u%s%u\n", exercise->grid[0], crosses[i], exercise->grid[1]);
        break;
    case LCA_ANSWER_OPTION:
        lca_text_add(out, "{\n");
        for (size_t i = 0; i < exercise->option_count; i++)
            add(out, i == (size_t)exercise->answer ? "=" : "~", exercise->offered[i].text, "\n");
        break;
    }
}

void lca_gift_question(const lca_sheet *sheet, const lca_exercise *exercise, lca_text *out)
{
    add_name(sheet, exercise->number, exercise->kind->title, out);
    if (exercise->given.length)
        add(out, "<p><em>", lca_text_string(&exercise->given), "</em></p>");
    add(out, "<p>", lca_text_string(&exercise->question), "</p>");
    add_answers(exercise, out);

    lca_text command = {0};
    lca_exercise_command(exercise, &command);
    lca_text_add(out, "####<ul>");
    lca_markup_add_lines(out, LCA_MARKUP_GIFT, "<li>", lca_text_string(&exercise->working),
                         "</li>");
    add(out, "</ul><p>Check it with <code>", lca_text_string(&command), "</code></p>\n}\n");
    out->failed |= command.failed;
    lca_text_free(&command);
}
