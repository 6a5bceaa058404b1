#include "teach/sheet.h"

#include <string.h>

#include "teach/sheet_formats.h"

/* So many poor draws in a row mean that the kind does not fit the GPUs. */
enum { MOST_DRAWS = 600 };
enum { SMALLEST_SM = 64 };

/* Lecturers keep seeds, so these two tables and each kind's draws must stay as they are. */
static const char *const common_gpus[] = {" --gpu 940mx", " --gpu 1080ti",  " --gpu t4",
                                          " --gpu a100",  " --gpu rtx3090", " --gpu rtx4090",
                                          " --gpu h100"};

static const lca_exercise_kind kinds[] = {
    {"occupancy", "Occupancy", lca_pose_occupancy, "max_threads_per_sm"},
    {"limit", "The limit", lca_pose_limit, "two limits that can bind"},
    {"blocks-at-once", "Blocks at once", lca_pose_blocks_at_once, "an SM count (--sms)"},
    {"threads-at-once", "Threads at once", lca_pose_threads_at_once, "cores_per_sm"},
    {"largest-block", "The largest block", lca_pose_largest_block,
     "registers that can limit a block"},
    {"register-budget", "A register budget", lca_pose_register_budget, "regs_per_sm"},
    {"grid", "A 2-D grid", lca_pose_grid, "room for a block of 64 threads"},
    {"last-wave", "The last wave", lca_pose_last_wave, "an SM count (--sms)"},
    {"failure", "Why a launch fails", lca_pose_failure, "limits on a block and on a grid"},
    {"smem-budget", "A shared memory budget", lca_pose_smem_budget, "smem_per_sm"},
    {"idle-threads", "Idle threads", lca_pose_idle_threads, "room for a block of 64 threads"},
    {"best-block", "The fullest SM", lca_pose_best_block, "block sizes that differ in occupancy"},
    {"rounding", "Textbook and hardware", lca_pose_rounding,
     "allocation units, and a sheet without --textbook"},
    {"divergence", "Divergence", lca_pose_divergence, "room for a block of 64 threads"},
    {"coalescing", "Coalescing", lca_pose_coalescing, "room for a block of 64 threads"},
};

/* Those on an SM and a grid. The rest come only by name, or a kept seed would give a new sheet. */
enum { USUAL_KINDS = 13 };

typedef struct writer {
    lca_sheet sheet;
    const lca_exercise_kind *turns[LCA_COUNT(kinds)];
    size_t turn_count;
    lca_text *out;
    lca_text solutions;
} writer;

static lca_status refuse_kind(const char *name, size_t length)
{
    lca_text names = {0};
    for (size_t i = 0; i < LCA_COUNT(kinds); i++)
        lca_text_add(&names, "%s%s", i ? ", " : "", kinds[i].name);
    lca_status status =
        LCA_FAIL(LCA_ERR_ARGUMENT, "--kind: there is no exercise '%.*s'; choose among %s",
                 (int)(length < 40 ? length : 40), name, lca_text_string(&names));
    lca_text_free(&names);
    return status;
}

static lca_status choose_kinds(writer *work)
{
    bool wanted[LCA_COUNT(kinds)] = {false};
    for (const char *name = work->sheet.kinds; name;) {
        size_t length = strcspn(name, ", "), i = 0;
        while (i < LCA_COUNT(kinds) &&
               (strlen(kinds[i].name) != length || strncmp(kinds[i].name, name, length) != 0))
            i++;
        if (i == LCA_COUNT(kinds))
            return refuse_kind(name, length);
        if (!wanted[i])
            work->turns[work->turn_count++] = &kinds[i];
        wanted[i] = true;
        name += length + strspn(name + length, ", ");
        name = *name ? name : NULL;
    }
    for (size_t i = 0; !work->sheet.kinds && i < USUAL_KINDS; i++)
        work->turns[work->turn_count++] = &kinds[i];
    return LCA_OK;
}

/* FNV-1a of the seed and the exercise's number, so that no exercise's draws depend on another's. */
static uint64_t first_state(const char *seed, size_t number)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *seed; seed++)
        hash = (hash ^ (unsigned char)*seed) * 0x100000001b3U;
    return (hash ^ (uint64_t)number << 8) * 0x100000001b3U;
}

static void print(writer *work, const lca_exercise *exercise)
{
    if (work->sheet.format == LCA_SHEET_GIFT) {
        lca_gift_question(&work->sheet, exercise, work->out);
        return;
    }
    lca_markdown_question(exercise, work->out);
    if (work->sheet.answers)
        lca_markdown_solution(exercise, &work->solutions);
}

static lca_status add_exercise(writer *work, const lca_exercise_kind *kind, size_t number,
                               bool *added)
{
    const lca_sheet *sheet = &work->sheet;
    uint64_t random = first_state(sheet->seed, number);
    lca_status status = LCA_OK;
    *added = false;
    for (unsigned draw = 0; draw < MOST_DRAWS && !*added && status == LCA_OK; draw++) {
        lca_exercise exercise = {
            .kind = kind, .number = number, .textbook = sheet->textbook, .random = random};
        exercise.gpu = &sheet->gpus[lca_exercise_draw(&exercise, 0, sheet->gpu_count - 1)];
        lca_exercise_set(&exercise, LCA_OPTION_TEXTBOOK, sheet->textbook);
        *added = kind->pose(&exercise) && exercise.status == LCA_OK;
        if (*added)
            print(work, &exercise);
        work->out->failed |=
            exercise.given.failed || exercise.question.failed || exercise.working.failed;
        random = exercise.random;
        status = exercise.status;
        lca_advice_free(exercise.advice);
        lca_text_free(&exercise.given);
        lca_text_free(&exercise.question);
        lca_text_free(&exercise.working);
    }
    return status;
}

/* A kind that does not fit the GPUs loses its turn for good, unless it was asked for by name. */
static lca_status add_exercises(writer *work)
{
    size_t wanted = work->sheet.count;
    for (size_t done = 0, turn = 0; done < (wanted ? wanted : work->turn_count);) {
        const lca_exercise_kind *kind = work->turns[turn];
        bool added = false;
        lca_status status = add_exercise(work, kind, done + 1, &added);
        if (status != LCA_OK)
            return status;
        if (added) {
            done++;
            turn++;
        } else if (work->sheet.kinds || work->turn_count == 1) {
            return LCA_FAIL(
                LCA_ERR_ARGUMENT,
                "no '%s' exercise fits %s: it needs %s; choose another --kind or GPU", kind->name,
                work->sheet.gpu_count > 1 ? "these GPUs" : lca_name_of(&work->sheet.gpus[0].device),
                kind->needs);
        } else {
            work->turn_count--;
            for (size_t i = turn; i < work->turn_count; i++)
                work->turns[i] = work->turns[i + 1];
        }
        if (turn == work->turn_count)
            turn = 0;
    }
    return LCA_OK;
}

static lca_status check_gpus(const lca_sheet *sheet)
{
    for (size_t i = 0; i < sheet->gpu_count; i++) {
        const lca_device *device = &sheet->gpus[i].device;
        if (device->max_threads_per_sm < SMALLEST_SM)
            return LCA_FAIL(LCA_ERR_ARGUMENT,
                            "%s is too little to ask about; give it a max_threads_per_sm of %d or "
                            "more",
                            lca_name_of(device), SMALLEST_SM);
        /* The first GPUs granted registers by rules of their own, which a sheet does not teach. */
        if (device->cc && device->cc < 30 && !sheet->textbook)
            return LCA_FAIL(LCA_ERR_ARGUMENT,
                            "%s is older than compute capability 3.0, whose rules the exercises "
                            "follow; add --textbook",
                            lca_name_of(device));
    }
    return LCA_OK;
}

static lca_status find_common_gpus(lca_sheet_gpu gpus[LCA_COUNT(common_gpus)])
{
    lca_status status = LCA_OK;
    for (size_t i = 0; i < LCA_COUNT(common_gpus) && status == LCA_OK; i++) {
        gpus[i] = (lca_sheet_gpu){LCA_DEVICE_INIT, common_gpus[i]};
        status = lca_device_find(strrchr(common_gpus[i], ' ') + 1, &gpus[i].device);
    }
    return status;
}

lca_status lca_sheet_write(const lca_sheet *sheet, lca_text *out)
{
    lca_sheet_gpu common[LCA_COUNT(common_gpus)];
    writer work = {.sheet = *sheet, .out = out};
    if (!sheet->gpu_count) {
        work.sheet.gpus = common;
        work.sheet.gpu_count = LCA_COUNT(common);
    }
    lca_status status = sheet->gpu_count ? check_gpus(sheet) : find_common_gpus(common);
    if (status == LCA_OK)
        status = choose_kinds(&work);
    if (status != LCA_OK)
        return status;

    for (size_t i = 0; i < work.turn_count; i++)
        work.sheet.asks_of_sm |= work.turns[i] < kinds + USUAL_KINDS;
    (sheet->format == LCA_SHEET_GIFT ? lca_gift_begin : lca_markdown_begin)(&work.sheet, out);
    status = add_exercises(&work);
    if (work.solutions.length)
        lca_text_add(out, "\n# Solutions\n%s", lca_text_string(&work.solutions));
    out->failed |= work.solutions.failed;
    lca_text_free(&work.solutions);
    return status == LCA_OK ? lca_text_status(out) : status;
}
