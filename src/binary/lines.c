/* A cubin's functions all start at address 0, and only relocations tell their DWARF line programs
 * apart. libdw merges them, so the first row of each is read here. */
#include "binary/lines.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "binary/bytes.h"
#include "binary/elf.h"
#include "ptx/ir/module.h"

/* Its spans point into the unpacked image. */
typedef struct lca_function_line {
    ptx_span name;
    ptx_span folder;
    ptx_span file;
    uint32_t line;
} lca_function_line;

static lca_status add_function(lca_line_finder *finder, lca_function_line function)
{
    if (!function.line || !function.file.length)
        return LCA_OK;
    if (LCA_GROW(finder->functions, finder->count, finder->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    finder->functions[finder->count++] = function;
    return LCA_OK;
}

/* ---- DWARF ---- */

enum { OP_EXTENDED, OP_COPY, OP_ADVANCE_PC, OP_ADVANCE_LINE, OP_SET_FILE, OP_FIXED_ADVANCE_PC = 9 };
/* These bound the work that a damaged table can ask for. */
enum { MOST_OPS_BEFORE_A_ROW = 64, MOST_NAME_BYTES_READ = 1 << 30 };

/* Past its end it reads zeros. */
typedef struct cursor {
    const char *at;
    const char *end;
} cursor;

/* The lines of one translation unit. */
typedef struct line_table {
    int line_base;
    unsigned line_range; /* 0 if the table cannot be read. */
    unsigned first_special_op;
    cursor operand_counts;
    cursor folders;
    cursor files;
    const char *end;
} line_table;

static void skip(cursor *in, uint64_t count)
{
    in->at += lca_least(count, (size_t)(in->end - in->at));
}

static uint64_t take(cursor *in, size_t size)
{
    uint64_t value = lca_little_endian(in->at, lca_least(size, (size_t)(in->end - in->at)));
    skip(in, size);
    return value;
}

static uint64_t take_leb128(cursor *in, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint64_t byte = take(in, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte >= 0x40 ? value - (UINT64_C(0x80) << shift) : value;
    }
    return 0;
}

static ptx_span take_string(cursor *in)
{
    ptx_span string = {in->at, strnlen(in->at, (size_t)(in->end - in->at))};
    skip(in, string.length + 1);
    return string;
}

static line_table take_table(cursor *section)
{
    uint64_t length = take(section, 4);
    cursor in = *section;
    skip(section, length);
    line_table table = {.end = in.end = section->at};
    uint64_t version = take(&in, 2);
    if (version < 2 || version > 4)
        return table;
    skip(&in, version == 4 ? 7 : 6);
    table.line_base = (int)(take(&in, 1) ^ 0x80) - 0x80;
    table.line_range = (unsigned)take(&in, 1);
    table.first_special_op = (unsigned)take(&in, 1);
    table.operand_counts = in;
    skip(&in, table.first_special_op - 1);
    table.folders = in;
    while (take_string(&in).length) {
    }
    table.files = in;
    return table;
}

static void name_file(const line_table *table, uint64_t number, lca_function_line *function,
                      size_t *bytes_read)
{
    cursor files = table->files;
    uint64_t folder = 0;
    while (number-- && (function->file = take_string(&files)).length) {
        folder = take_leb128(&files, false);
        take_leb128(&files, false); /* The time, and then the size. */
        take_leb128(&files, false);
    }
    cursor folders = table->folders;
    while (folder-- && (function->folder = take_string(&folders)).length) {
    }
    *bytes_read += (size_t)(files.at - table->files.at) + (size_t)(folders.at - table->folders.at);
}

/* Runs a function's program, which starts after its address, up to its first row with a line. */
static uint32_t first_line(const line_table *table, cursor in, uint64_t *file)
{
    uint64_t line = 1;
    for (unsigned count = 0; count < MOST_OPS_BEFORE_A_ROW && in.at < in.end; count++) {
        unsigned op = (unsigned)take(&in, 1);
        bool is_special = op >= table->first_special_op;
        if (is_special) {
            line += (uint64_t)table->line_base + (op - table->first_special_op) % table->line_range;
        } else if (op == OP_EXTENDED) {
            skip(&in, take_leb128(&in, false));
        } else if (op == OP_ADVANCE_LINE) {
            line += take_leb128(&in, true);
        } else if (op == OP_SET_FILE) {
            *file = take_leb128(&in, false);
        } else if (op == OP_FIXED_ADVANCE_PC) {
            skip(&in, 2);
        } else {
            cursor operands = table->operand_counts;
            skip(&operands, op - 1);
            for (uint64_t left = take(&operands, 1); left; left--)
                take_leb128(&in, false);
        }
        if ((is_special || op == OP_COPY) && line)
            return line <= INT32_MAX ? (uint32_t)line : 0;
    }
    return 0;
}

/* ---- Cubins ---- */

/* A relocation puts a function's address here. */
typedef struct line_start {
    uint64_t offset;
    const char *name;
} line_start;

static int by_offset(const void *left, const void *right)
{
    const line_start *a = left;
    const line_start *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static lca_status read_programs(lca_line_finder *finder, cursor section, const line_start *starts,
                                size_t count)
{
    const cursor whole = section;
    line_table table = {.end = section.at};
    size_t bytes_read = 0;
    lca_status status = LCA_OK;
    for (size_t i = 0; i < count && status == LCA_OK && bytes_read < MOST_NAME_BYTES_READ; i++) {
        cursor program = whole;
        skip(&program, starts[i].offset);
        skip(&program, sizeof(uint64_t));
        while (table.end < program.at)
            table = take_table(&section);
        program.end = table.end;
        uint64_t file = 1;
        lca_function_line function = {.name = span_of(starts[i].name)};
        if (table.line_range && (function.line = first_line(&table, program, &file)))
            name_file(&table, file, &function, &bytes_read);
        status = add_function(finder, function);
    }
    return status;
}

static lca_status read_bytes(const lca_elf *elf, size_t index, lca_elf_section *section,
                             cursor *bytes)
{
    lca_status status = lca_elf_section_at(elf, index, section);
    if (status == LCA_OK && (status = lca_elf_bytes(elf, &section->header, &bytes->at)) == LCA_OK)
        bytes->end = bytes->at + section->header.sh_size;
    return status;
}

/* The name of the function that a relocation refers to, or NULL. */
static const char *function_name(cursor symbols, cursor names, uint64_t index)
{
    skip(&symbols, index * sizeof(Elf64_Sym));
    skip(&names, take(&symbols, 4));
    bool is_function = ELF64_ST_TYPE(take(&symbols, 1)) == STT_FUNC;
    return is_function && names.at < names.end && !names.end[-1] ? names.at : NULL;
}

static lca_status read_relocations(lca_line_finder *finder, const lca_elf *elf, size_t index)
{
    lca_elf_section table;
    lca_elf_section other;
    cursor relocations;
    cursor programs;
    cursor symbols;
    cursor names;
    lca_status status = read_bytes(elf, index, &table, &relocations);
    if (status != LCA_OK ||
        (status = read_bytes(elf, table.header.sh_info, &other, &programs)) != LCA_OK ||
        (status = read_bytes(elf, table.header.sh_link, &other, &symbols)) != LCA_OK ||
        (status = read_bytes(elf, other.header.sh_link, &other, &names)) != LCA_OK)
        return status;
    size_t size = table.header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    line_start *starts = calloc(table.header.sh_size / size + 1, sizeof *starts);
    if (!starts)
        return LCA_FAIL_MEMORY();
    size_t count = 0;
    while (relocations.at < relocations.end) {
        uint64_t offset = take(&relocations, 8);
        const char *name = function_name(symbols, names, ELF64_R_SYM(take(&relocations, 8)));
        if (!take(&relocations, size - sizeof(Elf64_Rel)) && name)
            starts[count++] = (line_start){offset, name};
    }
    qsort(starts, count, sizeof *starts, by_offset);
    status = read_programs(finder, programs, starts, count);
    free(starts);
    return status;
}

static lca_status read_cubin(lca_line_finder *finder, const char *bytes, size_t length)
{
    lca_elf elf;
    lca_status status = lca_elf_open(bytes, length, "a cubin", &elf);
    for (size_t i = 1, found = 0; status == LCA_OK && i < elf.section_count && found < 2; i++) {
        lca_elf_section section;
        status = lca_elf_section_at(&elf, i, &section);
        if (status == LCA_OK && (strcmp(section.name, ".rel.debug_line") == 0 ||
                                 strcmp(section.name, ".rela.debug_line") == 0)) {
            status = read_relocations(finder, &elf, i);
            found++;
        }
    }
    lca_elf_close(&elf);
    return status;
}

/* ---- Either kind of code ---- */

static lca_status read_ptx(lca_line_finder *finder, const char *text, size_t length)
{
    ptx_module module;
    lca_status status = lca_ptx_module_read(text, length, "PTX", &module);
    for (size_t i = 0; status == LCA_OK && module.file_count && i < module.function_count; i++) {
        ptx_place place = lca_ptx_function_place(&module.functions[i]);
        status = add_function(finder, (lca_function_line){.name = module.functions[i].name,
                                                          .file = lca_ptx_file(&module, place.file),
                                                          .line = place.line});
    }
    lca_ptx_module_free(&module);
    return status;
}

static int by_name(const void *left, const void *right)
{
    ptx_span a = ((const lca_function_line *)left)->name;
    ptx_span b = ((const lca_function_line *)right)->name;
    return a.length != b.length ? (a.length > b.length) - (a.length < b.length)
                                : memcmp(a.at, b.at, a.length);
}

static lca_status read_image(lca_line_finder *finder, const lca_image *image)
{
    finder->image = image;
    finder->count = 0;
    const char *bytes = NULL;
    size_t length = 0;
    lca_status status = lca_image_unpack(image, "code", &finder->unpacker, &bytes, &length);
    if (status == LCA_OK)
        status = (image->target.is_ptx ? read_ptx : read_cubin)(finder, bytes, length);
    if (finder->count)
        qsort(finder->functions, finder->count, sizeof *finder->functions, by_name);
    return status;
}

lca_status lca_line_find(lca_line_finder *finder, const lca_listed *item, lca_text *path,
                         uint32_t *line)
{
    *line = 0;
    if (item->image && item->image != finder->image &&
        read_image(finder, item->image) == LCA_ERR_MEMORY)
        return LCA_ERR_MEMORY;
    if (!item->image || !finder->count)
        return LCA_OK;
    lca_function_line wanted = {.name = span_of(item->kernel.name)};
    const lca_function_line *found =
        bsearch(&wanted, finder->functions, finder->count, sizeof wanted, by_name);
    if (!found)
        return LCA_OK;
    if (found->folder.length && *found->file.at != '/') {
        lca_text_append(path, found->folder.at, found->folder.length);
        lca_text_append(path, "/", found->folder.at[found->folder.length - 1] != '/');
    }
    lca_text_append(path, found->file.at, found->file.length);
    *line = found->line;
    return lca_text_status(path);
}

void lca_line_finder_free(lca_line_finder *finder)
{
    lca_unpacker_free(&finder->unpacker);
    free(finder->functions);
    *finder = (lca_line_finder){0};
}
