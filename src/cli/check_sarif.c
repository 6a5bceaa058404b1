#include "cli/check_sarif.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/decode.h"
#include "base/json_writer.h"
#include "binary/lines.h"
#include "binary/names.h"
#include "gate/findings.h"

static const char schema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
static const char root_name[] = "%SRCROOT%";
static const char *const levels[] = {[LCA_NOTED] = "note",
                                     [LCA_WAIVED] = "note",
                                     [LCA_UNCHECKED] = "warning",
                                     [LCA_FAILED] = "error"};

typedef struct writer {
    const lca_verdict *verdict;
    const char *path;
    lca_text root; /* The working folder, ending in a slash; empty if it has gone. */
    lca_line_finder lines;
    lca_text *out;
} writer;

/* ---- Text and paths ---- */

/* In a message "{0}" is a placeholder and "[a](b)" a link, and a kernel's name may hold either. */
static void write_message(const char *key, const char *text, lca_text *out)
{
    bool has_link = strstr(text, "](");
    lca_text escaped = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '{' || *at == '}')
            lca_text_append(&escaped, at, 1);
        else if (has_link && strchr("[]\\", *at))
            lca_text_append(&escaped, "\\", 1);
        lca_text_append(&escaped, at, 1);
    }
    lca_json_open(out, key, '{');
    lca_json_take(out, "text", &escaped);
    lca_json_close(out, '}');
}

static void write_uri(const char *path, lca_text *out)
{
    lca_text uri = {0};
    lca_text_add(&uri, "%s", *path == '/' ? "file://" : "");
    for (const char *at = path; *at; at++)
        if (lca_is_letter(*at) || lca_is_digit(*at) || strchr("/-._~", *at))
            lca_text_append(&uri, at, 1);
        else
            lca_text_add(&uri, "%%%02X", (unsigned char)*at);
    lca_json_take(out, "uri", &uri);
}

/* An absolute path with no "." or "..", which compilers leave in and reviews do not follow. */
static void add_plain_path(const writer *to, const char *path, lca_text *plain)
{
    lca_text_add(plain, "%s", *path == '/' ? "/" : lca_text_string(&to->root));
    for (size_t length; *(path += strspn(path, "/")) && !plain->failed; path += length) {
        length = strcspn(path, "/");
        const char *parent =
            plain->length > 1 ? memrchr(plain->bytes, '/', plain->length - 1) : NULL;
        if (length == 2 && strncmp(path, "..", 2) == 0 && parent)
            plain->bytes[plain->length = (size_t)(parent + 1 - plain->bytes)] = '\0';
        else if (length != 1 || *path != '.')
            lca_text_append(plain, path, length + (path[length] == '/'));
    }
}

/* A file under the working folder is named from there, so that any checkout has it. */
static void write_file_and_line(const writer *to, const char *path, uint32_t line)
{
    lca_text *out = to->out;
    lca_text plain = {0};
    add_plain_path(to, path, &plain);
    bool is_inside = to->root.length && plain.length > to->root.length &&
                     strncmp(plain.bytes, to->root.bytes, to->root.length) == 0;
    lca_json_open(out, "physicalLocation", '{');
    lca_json_open(out, "artifactLocation", '{');
    write_uri(lca_text_string(&plain) + (is_inside ? to->root.length : 0), out);
    if (is_inside)
        lca_json_string(out, "uriBaseId", root_name);
    lca_json_close(out, '}');
    if (line) {
        lca_json_open(out, "region", '{');
        lca_json_integer(out, "startLine", line);
        lca_json_close(out, '}');
    }
    lca_json_close(out, '}');
    out->failed |= plain.failed;
    lca_text_free(&plain);
}

/* ---- Results ---- */

static void write_kernel(const lca_kernel *kernel, lca_text *out)
{
    lca_text readable = {0};
    lca_name_add_readable(&readable, kernel->name);
    lca_json_open(out, "logicalLocations", '[');
    lca_json_open(out, NULL, '{');
    lca_json_take(out, "fullyQualifiedName", &readable);
    lca_json_string(out, "decoratedName", kernel->name);
    lca_json_string(out, "kind", "function");
    lca_text_add(out, "}]");
}

/* Reviews show only a finding that has a file, so with no lines the input stands in. */
static void write_location(writer *to, const lca_finding *finding)
{
    const lca_subject *subject = lca_finding_subject(to->verdict, finding);
    lca_text source = {0};
    uint32_t line = 0;
    if (subject)
        to->out->failed |= lca_line_find(&to->lines, &subject->list->items[subject->indices[0]],
                                         &source, &line) != LCA_OK;
    const char *input = subject ? subject->list->source_name : to->path;
    lca_json_open(to->out, "locations", '[');
    lca_json_open(to->out, NULL, '{');
    if (line || access(input, F_OK) == 0)
        write_file_and_line(to, line ? lca_text_string(&source) : input, line);
    if (finding->kernel || finding->baseline_kernel)
        write_kernel(finding->kernel ? finding->kernel : finding->baseline_kernel, to->out);
    lca_text_add(to->out, "}]");
    lca_text_free(&source);
}

static void write_results(writer *to)
{
    lca_text *out = to->out;
    lca_json_open(out, "results", '[');
    for (size_t i = 0; i < to->verdict->finding_count; i++) {
        const lca_finding *finding = to->verdict->findings[i];
        lca_json_open(out, NULL, '{');
        lca_json_string(out, "ruleId", finding->code);
        lca_json_string(out, "level", levels[finding->outcome]);
        write_message("message", finding->message, out);
        write_location(to, finding);
        lca_json_open(out, "suppressions", '[');
        lca_text_add(out, "%s]}", finding->outcome == LCA_WAIVED ? "{\"kind\": \"external\"}" : "");
    }
    lca_json_close(out, ']');
}

/* ---- The run ---- */

/* A code's own words are its title: "Began to spill". */
static void write_rule(const char *code, lca_text *out)
{
    char title[64] = "";
    for (size_t i = 0; code[i] && i + 1 < sizeof title; i++)
        title[i] = (char)(code[i] == '_' ? ' ' : i ? code[i] : code[i] - 'a' + 'A');
    lca_json_open(out, NULL, '{');
    lca_json_string(out, "id", code);
    write_message("shortDescription", title, out);
    lca_json_close(out, '}');
}

static void write_tool(const lca_verdict *verdict, lca_text *out)
{
    lca_json_open(out, "tool", '{');
    lca_json_open(out, "driver", '{');
    lca_json_string(out, "name", "lcadvise");
    lca_json_string(out, "version", lca_version());
    lca_json_open(out, "rules", '[');
    const char *codes[64];
    size_t count = 0;
    for (size_t i = 0; verdict && i < verdict->finding_count && count < LCA_COUNT(codes); i++) {
        codes[count] = verdict->findings[i]->code;
        size_t first = 0;
        while (strcmp(codes[first], codes[count]) != 0)
            first++;
        if (first == count)
            write_rule(codes[count++], out);
    }
    lca_text_add(out, "]}}");
}

static void write_invocation(const lca_verdict *verdict, lca_text *out)
{
    lca_json_open(out, "invocations", '[');
    lca_json_open(out, NULL, '{');
    lca_json_bool(out, "executionSuccessful", verdict && verdict->outcome != LCA_UNCHECKED);
    if (!verdict) {
        lca_json_open(out, "toolExecutionNotifications", '[');
        lca_json_open(out, NULL, '{');
        lca_json_string(out, "level", "error");
        write_message("message", lca_error(), out);
        lca_text_add(out, "}]");
    }
    lca_text_add(out, "}]");
}

void write_sarif(const lca_verdict *verdict, const char *path, lca_text *out)
{
    writer to = {.verdict = verdict, .path = path, .out = out};
    char *folder = getcwd(NULL, 0);
    if (folder)
        lca_text_add(&to.root, "%s%s", folder, folder[1] ? "/" : "");
    free(folder);
    lca_json_open(out, NULL, '{');
    lca_json_string(out, "$schema", schema);
    lca_json_string(out, "version", "2.1.0");
    lca_json_open(out, "runs", '[');
    lca_json_open(out, NULL, '{');
    write_invocation(verdict, out);
    write_tool(verdict, out);
    if (to.root.length) {
        lca_json_open(out, "originalUriBaseIds", '{');
        lca_json_open(out, root_name, '{');
        write_uri(to.root.bytes, out);
        lca_text_add(out, "}}");
    }
    if (verdict)
        write_results(&to);
    lca_text_add(out, "}]}\n");
    out->failed |= to.root.failed;
    lca_line_finder_free(&to.lines);
    lca_text_free(&to.root);
}
