/* A stand-in for the toolkit's header: only what <lcadvise/driver.h> uses. */
#ifndef FAKE_CUDA_H
#define FAKE_CUDA_H

#include <stdint.h>

#define CUDA_VERSION 13000

typedef struct CUstream_st *CUstream;

enum {
    CU_GET_PROC_ADDRESS_DEFAULT = 0,
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE = 2,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4
};

typedef struct CUlaunchAttribute {
    int id;
    union {
        uint64_t room[8];
        int cooperative;
        struct {
            unsigned x, y, z;
        } clusterDim;
    } value;
} CUlaunchAttribute;

typedef struct CUlaunchConfig {
    unsigned gridDimX, gridDimY, gridDimZ;
    unsigned blockDimX, blockDimY, blockDimZ;
    unsigned sharedMemBytes;
    CUstream hStream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;

#define cuGetProcAddress cuGetProcAddress_v2
int cuGetProcAddress(const char *name, void **found, int version, uint64_t flags, int *result);

#endif
