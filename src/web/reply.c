#include "web/reply.h"

#include "render/advice_text.h"
#include "render/layout.h"
#include "teach/curve.h"
#include "teach/words.h"

static void reply_device(lca_text *out, const lca_device *device)
{
    const struct {
        uint32_t value;
        const char *noun;
    } pools[] = {{device->max_threads_per_sm, "threads"},
                 {device->max_blocks_per_sm, "blocks"},
                 {device->regs_per_sm, "registers"},
                 {device->smem_per_sm, "bytes shared"}};
    lca_text facts = {0};
    if (device->cc)
        lca_text_add(&facts, "Compute capability %u.%u. ", device->cc / 10, device->cc % 10);
    if (device->sm_count)
        lca_text_add(&facts, "%s, each with", lca_counted(device->sm_count, "SM").text);
    else
        lca_text_add(&facts, "An SM has");
    const char *joint = " room for ";
    for (size_t i = 0; i < LCA_COUNT(pools); i++) {
        if (pools[i].value)
            lca_text_add(&facts, "%s%u %s", joint, pools[i].value, pools[i].noun);
        joint = pools[i].value ? ", " : joint;
    }
    lca_text_add(&facts, ".");
    lca_json_string(out, "deviceName", lca_name_of(device));
    lca_json_take(out, "facts", &facts);
}

/* Where each slider ends. */
static void reply_sliders(lca_text *out, const lca_device *device)
{
    lca_json_open(out, "most", '{');
    lca_json_integer(out, "block", lca_resource_limit(device, LCA_THREADS));
    lca_json_integer(out, "regs", lca_resource_limit(device, LCA_REGS));
    lca_json_integer(out, "smem", lca_resource_limit(device, LCA_SMEM));
    lca_json_close(out, '}');
}

/* Why this launch, and how near its cliffs are. */
static void reply_remarks(lca_text *out, const lca_advice *advice)
{
    lca_text text = {0};
    if (advice->kernel->regs && advice->device->regs_per_sm && advice->device->smem_per_sm) {
        lca_text_add(&text, "to spare before a block is lost: %s and %s of shared memory",
                     lca_counted(advice->spare_regs, "register").text,
                     lca_counted(advice->spare_smem, "byte").text);
        lca_json_take(out, NULL, &text);
    }
    if (advice->cut_regs || advice->cut_smem) {
        lca_text_add(&text, "to gain a block, cut %s%s%s",
                     advice->cut_regs ? lca_counted(advice->cut_regs, "register").text : "",
                     advice->cut_regs && advice->cut_smem ? " and " : "",
                     advice->cut_smem ? lca_counted(advice->cut_smem, "byte").text : "");
        lca_json_take(out, NULL, &text);
    }
    if (*advice->reason && lca_shows_speed(advice)) {
        lca_text_add(&text, "%s: %s", advice->problem->block[0] ? "on speed" : "why this block",
                     advice->reason);
        lca_json_take(out, NULL, &text);
    }
}

void reply_advice(lca_text *out, const lca_advice *advice, const lca_text_style *style)
{
    lca_text text = {0};
    reply_device(out, advice->device);
    if (advice->empty)
        lca_text_add(&text, "// Nothing to launch.");
    else if (!advice->error)
        lca_write_launch(advice, style, &text);
    lca_json_take(out, "launch", &text);
    lca_write_advice(advice, style, &text);
    lca_json_take(out, "output", &text);
    lca_write_limits(advice->choice_count ? advice->choices[0]->occupancy->limited_by : 0, &text);
    lca_json_take(out, "limitedBy", &text);
    lca_json_bool(out, "showsSpeed", lca_shows_speed(advice));
    reply_sliders(out, advice->device);
    lca_json_open(out, "remarks", '[');
    if (!advice->error && !advice->empty)
        reply_remarks(out, advice);
    lca_json_close(out, ']');
}
