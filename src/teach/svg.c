#include "teach/svg.h"

#include <stdio.h>
#include <string.h>

#include "base/printable.h"
#include "render/markup.h"

#define NUMBER(value) tenths(value).text

enum { LONGEST_LINE = 512 };

/* The limits take hues from Okabe and Ito's set, which the colour-blind can tell apart. */
static const struct {
    const char *variable;
    const char *colour;
} inks[LCA_INK_HATCH] = {
    [LCA_INK_PAPER] = {"paper", "#ffffff"},
    [LCA_INK_TEXT] = {"text", "#1b2028"},
    [LCA_INK_MUTED] = {"muted", "#555e6b"},
    [LCA_INK_GRID] = {"grid", "#d3d8df"},
    [LCA_INK_EMPTY] = {"empty", "#f1f3f6"},
    [LCA_INK_ALERT] = {"alert", "#a92c00"},
    [LCA_INK_SOLID + LCA_LIMIT_WARPS] = {"warps", "#0072b2"},
    [LCA_INK_SOLID + LCA_LIMIT_BLOCKS] = {"blocks", "#009e73"},
    [LCA_INK_SOLID + LCA_LIMIT_REGISTERS] = {"registers", "#e69f00"},
    [LCA_INK_SOLID + LCA_LIMIT_SHARED_MEMORY] = {"shared", "#cc79a7"},
    [LCA_INK_SOLID + LCA_LIMIT_BARRIERS] = {"barriers", "#d55e00"},
    [LCA_INK_SOLID + LCA_LIMIT_TENSOR_MEMORY] = {"tensor", "#56b4e9"},
};

/* Strokes on a tile of 8 by 8: none, dots, slants, crossed slants, levels, uprights and specks. */
static const char *const hatches[LCA_INK_COUNT - LCA_INK_HATCH] = {
    [LCA_LIMIT_WARPS] = NULL,
    [LCA_LIMIT_BLOCKS] = "M1 2h2M5 6h2",
    [LCA_LIMIT_REGISTERS] = "M-1 1l2-2M0 8l8-8M7 9l2-2",
    [LCA_LIMIT_SHARED_MEMORY] = "M0 8l8-8M0 0l8 8",
    [LCA_LIMIT_BARRIERS] = "M0 4h8",
    [LCA_LIMIT_TENSOR_MEMORY] = "M4 0v8",
    [LCA_LIMITS] = "M0 1h1M4 1h1M2 5h1M6 5h1",
};

/* A coordinate. lca_decimal() goes through printf, which would be most of a picture's time. */
static lca_digits tenths(double value)
{
    lca_digits digits;
    char reversed[16];
    size_t count = 0, length = 0;
    uint32_t left = value > 0 && value < 1e8 ? (uint32_t)(20 * value + 1) / 2 : 0;
    if (left % 10) {
        reversed[count++] = (char)('0' + left % 10);
        reversed[count++] = '.';
    }
    do
        reversed[count++] = (char)('0' + (left /= 10) % 10);
    while (left >= 10);
    while (count)
        digits.text[length++] = reversed[--count];
    digits.text[length] = '\0';
    return digits;
}

static void add_ink(const lca_svg *svg, const char *attribute, lca_ink ink, lca_text *out)
{
    if (ink == LCA_INK_NONE)
        lca_text_add(out, " %s=\"none\"", attribute);
    else if (ink >= LCA_INK_HATCH)
        lca_text_add(out, " %s=\"url(#%s-%d)\"", attribute, svg->id, (int)ink - LCA_INK_HATCH);
    else if (svg->themed)
        lca_text_add(out, " %s=\"var(--%s)\"", attribute, inks[ink].variable);
    else
        lca_text_add(out, " %s=\"%s\"", attribute, inks[ink].colour);
}

static void end_shape(lca_svg *svg, lca_pen pen)
{
    add_ink(svg, "fill", pen.fill, &svg->body);
    if (pen.stroke != LCA_INK_NONE)
        add_ink(svg, "stroke", pen.stroke, &svg->body);
    if (pen.width > 0)
        lca_text_add(&svg->body, " stroke-width=\"%s\"", NUMBER(pen.width));
    lca_text_add(&svg->body, "%s/>\n", pen.dashed ? " stroke-dasharray=\"5 3\"" : "");
}

void lca_svg_box(lca_svg *svg, lca_box box, lca_pen pen)
{
    if (!(box.width > 0 && box.height > 0))
        return;
    lca_text_add(&svg->body, "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\"", NUMBER(box.x),
                 NUMBER(box.y), NUMBER(box.width), NUMBER(box.height));
    end_shape(svg, pen);
}

void lca_svg_circle(lca_svg *svg, double x, double y, double radius, lca_pen pen)
{
    lca_text_add(&svg->body, "<circle cx=\"%s\" cy=\"%s\" r=\"%s\"", NUMBER(x), NUMBER(y),
                 NUMBER(radius));
    end_shape(svg, pen);
}

void lca_svg_begin_path(lca_svg *svg)
{
    lca_text_add(&svg->body, "<path d=\"");
}

void lca_svg_move(lca_svg *svg, double x, double y)
{
    lca_text_add(&svg->body, "M%s %s", NUMBER(x), NUMBER(y));
}

void lca_svg_draw(lca_svg *svg, double x, double y)
{
    lca_text_add(&svg->body, "L%s %s", NUMBER(x), NUMBER(y));
}

void lca_svg_end_path(lca_svg *svg, lca_pen pen)
{
    lca_text_add(&svg->body, "\"");
    end_shape(svg, pen);
}

void lca_svg_line(lca_svg *svg, double x1, double y1, double x2, double y2, lca_pen pen)
{
    lca_svg_begin_path(svg);
    lca_svg_move(svg, x1, y1);
    lca_svg_draw(svg, x2, y2);
    lca_svg_end_path(svg, pen);
}

/* ---- Text ---- */

static double font_size(lca_font font)
{
    return font.size > 0 ? font.size : LCA_FONT;
}

static size_t character_length(const char *text)
{
    size_t length = lca_printable_length(text);
    return length ? length : 1;
}

static double character_width(const char *text, lca_font font)
{
    double ems = 0.57;
    if (character_length(text) > 2 || strchr("MWmw%@", *text))
        ems = 1;
    else if (strchr(" .,:;'!|()[]/-fijlrtI", *text))
        ems = 0.32;
    else if (*text >= 'A' && *text <= 'Z')
        ems = 0.74;
    return ems * font_size(font) * (font.bold ? 1.08 : 1);
}

double lca_svg_text_width(const char *text, lca_font font)
{
    double width = 0;
    for (; *text; text += character_length(text))
        width += character_width(text, font);
    return width;
}

/* The bytes of the whole characters that fit in `room`, and in a line's buffer. */
static size_t fitting_length(const char *text, lca_font font, double room)
{
    size_t length = 0;
    for (; text[length] && length < LONGEST_LINE - 8; length += character_length(text + length)) {
        room -= character_width(text + length, font);
        if (room < 0 && font.room > 0 && length)
            break;
    }
    return length;
}

static void add_text(lca_svg *svg, double x, double y, lca_font font, const char *text)
{
    char line[LONGEST_LINE];
    size_t length = fitting_length(text, font, font.room);
    if (text[length])
        length = fitting_length(text, font, font.room - font_size(font));
    snprintf(line, sizeof line, "%.*s%s", (int)length, text, text[length] ? "…" : "");

    lca_text *out = &svg->body;
    if (font.upright)
        lca_text_add(out, "<text transform=\"translate(%s %s) rotate(-90)\"", NUMBER(x), NUMBER(y));
    else
        lca_text_add(out, "<text x=\"%s\" y=\"%s\"", NUMBER(x), NUMBER(y));
    if (font.ink != LCA_INK_NONE)
        add_ink(svg, "fill", font.ink, out);
    if (font.anchor != LCA_START)
        lca_text_add(out, " text-anchor=\"%s\"", font.anchor == LCA_END ? "end" : "middle");
    if (font.size > 0)
        lca_text_add(out, " font-size=\"%s\"", NUMBER(font.size));
    lca_text_add(out, "%s>", font.bold ? " font-weight=\"bold\"" : "");
    lca_markup_add(out, LCA_MARKUP_XML, line);
    lca_text_add(out, "</text>\n");
}

void lca_svg_text(lca_svg *svg, double x, double y, lca_font font, const char *format, ...)
{
    char text[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (*text)
        add_text(svg, x, y, font, text);
}

double lca_svg_paragraph(lca_svg *svg, double x, double y, lca_font font, unsigned lines,
                         const char *text)
{
    double size = font_size(font);
    for (; *text && lines; lines--) {
        size_t length = fitting_length(text, font, font.room);
        size_t word_end = length;
        while (word_end && text[word_end] && text[word_end] != ' ')
            word_end--;
        length = word_end ? word_end : length;
        if (lines == 1)
            add_text(svg, x, y + size, font, text);
        else
            lca_svg_text(svg, x, y + size, font, "%.*s", (int)length, text);
        text += length + strspn(text + length, " ");
        y += size * LCA_LEADING / LCA_FONT;
    }
    return y;
}

/* ---- The document ---- */

static void add_patterns(const lca_svg *svg, lca_text *out)
{
    lca_text_add(out, "<defs>\n");
    for (int i = 0; i < LCA_INK_COUNT - LCA_INK_HATCH; i++) {
        bool is_grey = i == LCA_LIMITS;
        lca_text_add(out,
                     "<pattern id=\"%s-%d\" width=\"8\" height=\"8\" "
                     "patternUnits=\"userSpaceOnUse\"><rect width=\"8\" height=\"8\" "
                     "fill-opacity=\"%s\"",
                     svg->id, i, hatches[i] ? "0.16" : "0.34");
        add_ink(svg, "fill", is_grey ? LCA_INK_GRID : LCA_INK_SOLID + i, out);
        if (hatches[i]) {
            lca_text_add(out, "/><path d=\"%s\" stroke-width=\"%s\"", hatches[i],
                         i == LCA_LIMIT_BLOCKS ? "2" : "1.1");
            add_ink(svg, "stroke", is_grey ? LCA_INK_MUTED : LCA_INK_SOLID + i, out);
        }
        lca_text_add(out, "/></pattern>\n");
    }
    lca_text_add(out, "</defs>\n");
}

void lca_svg_write(const lca_svg *svg, double width, double height, const char *title,
                   const char *description, lca_text *out)
{
    lca_text_add(out,
                 "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%s\" "
                 "height=\"%s\" viewBox=\"0 0 %s %s\" font-size=\"%d\" "
                 "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\"",
                 NUMBER(width), NUMBER(height), NUMBER(width), NUMBER(height), LCA_FONT);
    add_ink(svg, "fill", LCA_INK_TEXT, out);
    lca_text_add(out, ">\n<title>");
    lca_markup_add(out, LCA_MARKUP_XML, title);
    lca_text_add(out, "</title>\n<desc>");
    lca_markup_add(out, LCA_MARKUP_XML, description);
    lca_text_add(out, "</desc>\n");
    add_patterns(svg, out);
    lca_text_add(out, "<rect width=\"%s\" height=\"%s\"", NUMBER(width), NUMBER(height));
    add_ink(svg, "fill", LCA_INK_PAPER, out);
    lca_text_add(out, "/>\n%s</svg>\n", lca_text_string(&svg->body));
    out->failed |= svg->body.failed;
}
