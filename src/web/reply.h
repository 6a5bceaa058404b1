/* The sentences and limits that the page shows beside the command's JSON. core.js has the types. */
#ifndef LCA_WEB_REPLY_H
#define LCA_WEB_REPLY_H

#include "render/advice_json.h"
#include "render/style.h"

void reply_advice(lca_text *out, const lca_advice *advice, const lca_text_style *style);

#endif
