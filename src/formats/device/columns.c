#include "formats/device/columns.h"

#include <stdio.h>
#include <string.h>

#include "base/cells.h"
#include "base/decode.h"
#include "formats/device/values.h"

static lca_fact_id fact_of(const lca_labels *labels, lca_cell cell, const char **unit)
{
    lca_phrase phrase = {.end = cell.text};
    const char *end = cell.text + cell.length - (cell.length && cell.text[cell.length - 1] == ']');
    while (phrase.end < end && lca_phrase_extend(labels, &phrase))
        continue;
    *unit = phrase.unit;
    lca_fact_id fact = phrase.end == end ? lca_phrase_fact(labels, &phrase, 0) : LCA_FACTS;
    if (fact == LCA_FACT_NAME && !lca_phrase_has(labels, &phrase, "name"))
        fact = lca_phrase_fact(labels, &phrase, LCA_FACT_CC);
    /* "SM count" has the words of a compute capability's label too. */
    if (fact == LCA_FACT_CC && lca_phrase_has(labels, &phrase, "sm"))
        return cell.length > strlen("SM") ? LCA_FACT_SM_COUNT : LCA_FACTS;
    return fact;
}

static bool read_header(lca_columns *columns, const lca_labels *labels, const char *line)
{
    if (!strstr(line, "name") && !strstr(line, "Name") && !strstr(line, "NAME"))
        return false;
    lca_columns found = {lca_cells_delimiter(line), .name = SIZE_MAX, .index = SIZE_MAX};
    for (lca_cell cell; found.delimiter && found.count < LCA_MOST_COLUMNS &&
                        lca_cells_next(&line, found.delimiter, &cell);
         found.count++) {
        found.items[found.count].fact = fact_of(labels, cell, &found.items[found.count].unit);
        if (found.items[found.count].fact == LCA_FACT_NAME)
            found.name = found.count;
        if (lca_cell_is(cell, "index"))
            found.index = found.count;
    }
    /* A tab after "Name" more often comes before its value. */
    if (found.name == SIZE_MAX || (found.delimiter == '\t' && found.count == 2 && !found.name &&
                                   found.items[1].fact == LCA_FACTS))
        return false;
    *columns = found;
    return true;
}

/* A spreadsheet saves compute capability 9.0 as 9, and 8.9 as 8,9 in many countries. */
static bool read_value(lca_cell cell, const char *unit, lca_statement *statement)
{
    char text[64];
    snprintf(text, sizeof text, "%.*s", cell.length < 60 ? (int)cell.length : 0, cell.text);
    size_t digits = strspn(text, "0123456789");
    if (statement->fact == LCA_FACT_CC && text[digits] == ',')
        text[digits] = '.';
    if (statement->fact == LCA_FACT_CC && digits && !text[digits] &&
        !lca_value_read_sm_number(text, &statement->value))
        memcpy(text + digits, ".0", sizeof ".0");
    const char *end =
        lca_value_read(lca_facts[statement->fact].kind, text, unit, &statement->value);
    if (!end && statement->fact == LCA_FACT_CC)
        end = lca_value_read_sm_number(text, &statement->value);
    return end && !*end;
}

size_t lca_columns_read(lca_columns *columns, const lca_labels *labels, const char *line,
                        bool may_be_cut, lca_statement row[LCA_MOST_ROW_STATEMENTS])
{
    if (read_header(columns, labels, line) || !columns->delimiter || !line[strspn(line, " \t,;\"")])
        return 0;
    const lca_statement blank = {.axis = LCA_NO_AXIS, .end = line + strlen(line)};
    row[0] = blank;
    row[0].is_heading = true;
    row[0].index = columns->rows++;
    size_t count = 1;
    size_t column = 0;
    for (lca_cell cell; column < columns->count && lca_cells_next(&line, columns->delimiter, &cell);
         column++) {
        lca_fact_id fact = columns->items[column].fact;
        if (column == columns->name && cell.length && lca_is_letter(*cell.text)) {
            row[0].name = cell.text;
            row[0].name_length = cell.length;
        } else if (column == columns->index && lca_is_digit(*cell.text)) {
            row[0].index = lca_read_digits(&cell.text) % (LCA_LAST_INDEX + 1);
        } else if (may_be_cut && !line && strspn(cell.text, "0123456789") >= cell.length) {
            continue;
        } else if (fact < LCA_FACTS && count < LCA_MOST_ROW_STATEMENTS) {
            row[count] = blank;
            row[count].fact = fact;
            count += read_value(cell, columns->items[column].unit, &row[count]);
        }
    }
    if (row[0].name && column == columns->count)
        return count;
    columns->delimiter = 0;
    return 0;
}
