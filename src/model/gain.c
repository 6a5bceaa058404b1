/* How much faster one launch is than another, allowing for the model's own error. */
#include "base/arithmetic.h"
#include "model/constants.h"
#include "model/lanes.h"
#include "model/model.h"

lca_gain lca_model_gain(const lca_model *model, const lca_candidate *faster,
                        const lca_candidate *slower)
{
    lca_candidate pair[] = {*faster, *slower};
    float logs[2][LCA_MAX_SCENARIOS];
    lca_model_time(model, pair, 2, 0, logs);
    float mean = 0;
    for (size_t s = 0; s < model->scenario_count; s++)
        mean += model->scenarios[s].weight * (logs[1][s] - logs[0][s]);
    float spread = 0;
    for (size_t s = 0; s < model->scenario_count; s++)
        spread += model->scenarios[s].weight * __builtin_fabsf(logs[1][s] - logs[0][s] - mean);

    /* The launch that looks fastest is also the one most likely to be overrated. */
    bool seen = model->from_traits;
    float size = __builtin_fabsf(mean);
    float likely = mean * (seen ? lca_fit.gain_kept : lca_fit.blind_kept);
    float below =
        seen ? lca_fit.gain_noise + size * lca_fit.gain_below + spread * lca_fit.gain_spread
             : lca_fit.blind_noise + size * lca_fit.blind_below;
    float above = seen
                      ? lca_fit.gain_luck + size * lca_fit.gain_above + spread * lca_fit.gain_spread
                      : lca_fit.blind_luck + size * lca_fit.blind_above;
    lca_lanes ratios = lca_lanes_exp2((lca_lanes){likely, likely - below, likely + above});
    return (lca_gain){ratios[0], ratios[1], ratios[2]};
}
