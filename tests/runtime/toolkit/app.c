/* An app of NVIDIA's real runtime, as C or C++. Run with every GPU hidden, it must say so. */
#include <lcadvise/cuda.h>
#include <lcadvise/driver.h>

#include <stdio.h>

#ifdef __cplusplus
template <class Number, int Width = 4> static void kernel(Number *, int) noexcept
{
}
#define KERNEL kernel<float>
#else
static const char stub = 0;
#define KERNEL (&stub)
#endif

static int says_no_gpu(lca_status status)
{
    puts(lca_error());
    return status == LCA_ERR_CUDA && strstr(lca_error(), "GPU");
}

int main(void)
{
    lca_launch l;
    lca_advice *advice = NULL;
    lca_traits traits = LCA_TRAITS_INIT;
    return !(says_no_gpu(advise_launch(KERNEL, lca_each(1), &l)) &&
             says_no_gpu(lca_advise_stream(KERNEL, lca_each(1), cudaStreamPerThread, &l)) &&
             says_no_gpu(lca_tune_begin(KERNEL, lca_each(1), NULL, &l)) &&
             says_no_gpu(lca_explain(KERNEL, lca_each(1), NULL, &advice)) &&
             says_no_gpu(lca_set_traits(KERNEL, &traits)) && lca_tune_end(&l) == LCA_OK);
}
