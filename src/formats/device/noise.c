#include "formats/device/noise.h"

#include <string.h>

#include "base/decode.h"

/* deviceQuery's remarks name GPUs and architectures, but describe neither. */
static void erase_remarks(lca_noise *noise, char *line)
{
    for (char *at = line; (at = strstr(at, "MapSMtoCores"));) {
        const char *end = strstr(at, "Cores/SM");
        size_t length = end ? (size_t)(end - at) + strlen("Cores/SM") : strlen(at);
        memset(at, ' ', length);
        at += length;
        noise->cores_are_guessed = true;
    }
    char *peer = strstr(line, "Peer access");
    if (peer || (peer = strstr(line, "Peer-to-Peer")))
        *peer = '\0';
}

/* A log's "gpu_device.cc:940" is no compute capability, nor is its "sm.cu(80)" an SM count. */
static void erase_source_places(char *line)
{
    static const char *const endings[] = {"cc", "cu", "c", "cpp", "h", "py", "go", "rs"};
    for (char *dot = line; (dot = strchr(dot, '.')); dot++) {
        char *end = dot + 1;
        while (lca_is_lower(*end))
            end++;
        size_t i = 0;
        for (size_t length = (size_t)(end - dot) - 1; i < LCA_COUNT(endings); i++)
            if (strlen(endings[i]) == length && memcmp(dot + 1, endings[i], length) == 0)
                break;
        if (i == LCA_COUNT(endings) || (*end != ':' && *end != '(') || !lca_is_digit(end[1]))
            continue;
        char *start = dot;
        while (start > line && (lca_is_alnum(start[-1]) || strchr("_/\\", start[-1])))
            start--;
        memset(start, ' ', (size_t)(end - start) + 1 + strspn(end + 1, "0123456789"));
    }
}

/* lscpu, which bug reports include, lists the CPU's L2 after its L1i. */
static void erase_cpu_cache(lca_noise *noise, char *line)
{
    char *after = strstr(line, "L1i");
    char *l2 = after || noise->awaits_cpu_l2 ? strstr(after ? after : line, "L2") : NULL;
    if (l2)
        l2[0] = l2[1] = '-';
    if (*lca_skip_blanks(line))
        noise->awaits_cpu_l2 = after && !l2;
}

/* nvidia-smi -q -x has "<label>value</label>". */
static void erase_tags(char *line)
{
    char *close = strstr(line, "</");
    size_t length = close ? strcspn(close + 2, ">") + 1 : 0;
    char *open = close ? strchr(line, '<') : NULL;
    if (open < close && close[length + 1] && strncmp(open + 1, close + 2, length) == 0 &&
        memchr(open, '_', length)) {
        open[length] = ':';
        *close = '\0';
    }
}

void lca_noise_erase(lca_noise *noise, char *line)
{
    erase_remarks(noise, line);
    erase_source_places(line);
    erase_cpu_cache(noise, line);
    erase_tags(line);
}
