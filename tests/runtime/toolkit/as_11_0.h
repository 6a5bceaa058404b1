/* No package has headers from before 11.3, so later ones pose as them. */
#include <cuda.h>
#include <cuda_runtime_api.h>

#undef CUDA_VERSION
#undef CUDART_VERSION
#define CUDA_VERSION 11000
#define CUDART_VERSION 11000
