#include "render/chart_text.h"

#include <string.h>

#include "base/arithmetic.h"
#include "render/layout.h"

enum { BAR_WIDTH = 20, SHORT_CHART = 10 };

static void write_bar(const lca_text_style *style, double fraction, lca_text *out)
{
    const char *full = style->unicode ? "\xe2\x96\x88" : "#";
    const char *blank = style->unicode ? "\xc2\xb7" : ".";
    int filled = (int)(2 * BAR_WIDTH * fraction + 1) / 2;
    lca_text_add(out, "  ");
    for (int i = 0; i < BAR_WIDTH; i++)
        lca_text_append(out, i < filled ? full : blank, strlen(i < filled ? full : blank));
    lca_text_add(out, " %4s", lca_percent(fraction, 0).text);
}

static void write_row(const lca_advice *advice, const lca_text_style *style,
                      const lca_choice *choice, lca_text *out)
{
    bool marked = !advice->error && choice == advice->choices[0];
    lca_text_add(out, "%s%9s", marked ? lca_paint(style, LCA_GREEN) : "",
                 lca_shape(choice->block).text);
    write_bar(style, choice->occupancy->fraction, out);
    if (lca_shows_speed(advice))
        write_bar(style, choice->relative_speed, out);
    if (marked)
        lca_text_add(out, "  < %s%s", advice->problem->block[0] ? "yours" : "advised",
                     lca_paint(style, LCA_PLAIN));
    lca_text_add(out, "\n");
}

/* 32, 64, 128, 192, 256, 384, 512, 768 and 1024. */
static bool is_round(uint64_t threads)
{
    uint64_t odd_part = threads / (threads & -threads);
    return threads >= 32 && (odd_part == 1 || (odd_part == 3 && threads > 96));
}

/* A judged launch may have a size's best block, but a slower grid. */
static bool stands_for(const lca_advice *advice, const lca_choice *chosen, const lca_choice *best)
{
    if (!advice->problem->block[0])
        return lca_volume(chosen->block) == lca_volume(best->block);
    return memcmp(chosen->block, best->block, sizeof best->block) == 0 &&
           chosen->relative_speed >= best->relative_speed;
}

void lca_write_chart(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    if (advice->by_size_count < 2 || !advice->device->max_threads_per_sm)
        return;
    const lca_choice *chosen = advice->error ? NULL : advice->choices[0];
    const lca_choice *advised =
        chosen && advice->choice_count > 1 && advice->problem->block[0] ? advice->choices[1] : NULL;
    lca_text_add(out, "\n%s    Block  Occupancy", lca_paint(style, LCA_BOLD));
    if (lca_shows_speed(advice))
        lca_text_add(out, "%*sSpeed (estimated)", BAR_WIDTH - 2, "");
    lca_text_add(out, "%s\n", lca_paint(style, LCA_PLAIN));

    for (size_t i = 0; i < advice->by_size_count; i++) {
        const lca_choice *best = advice->by_size[i];
        uint64_t threads = lca_volume(best->block);
        bool shown = advice->by_size_count <= SHORT_CHART || is_round(threads) ||
                     (advised && lca_shows_speed(advice) && threads == lca_volume(advised->block));
        if (chosen && lca_volume(chosen->block) <= threads) {
            write_row(advice, style, chosen, out);
            shown &= !stands_for(advice, chosen, best);
            chosen = NULL;
        }
        if (shown)
            write_row(advice, style, best, out);
    }
    if (chosen)
        write_row(advice, style, chosen, out);
}
