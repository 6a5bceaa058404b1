/* Exercises as Markdown (sheet_markdown.c) and as Moodle's GIFT (sheet_gift.c). */
#ifndef LCA_TEACH_SHEET_FORMATS_H
#define LCA_TEACH_SHEET_FORMATS_H

#include "teach/exercise.h"

void lca_markdown_begin(const lca_sheet *sheet, lca_text *out);
void lca_markdown_question(const lca_exercise *exercise, lca_text *out);
void lca_markdown_solution(const lca_exercise *exercise, lca_text *out);

void lca_gift_begin(const lca_sheet *sheet, lca_text *out);
void lca_gift_question(const lca_sheet *sheet, const lca_exercise *exercise, lca_text *out);

#endif
