/* src/inject declares what it needs of the driver and CUPTI itself. This holds that to NVIDIA's
 * headers, by compiling. */
#if !__has_include(<cupti.h>)
int main(void)
{
    return 77;
}
#else
#include <cupti.h>

#include "inject/cupti.h"
#include "inject/driver.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_PLACE(ours, member, theirs, their_member)                                             \
    SAME(offsetof(ours, member), offsetof(theirs, their_member))

#define SAME_CALL(kind, name, id) SAME(id, CUPTI_DRIVER_TRACE_CBID_##name);
LCA_WATCHED_CALLS(SAME_CALL)

SAME(LCA_CUPTI_DRIVER_API, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(LCA_CUPTI_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE);
SAME(LCA_CUPTI_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
SAME(LCA_CUPTI_CONTEXT_ENDS, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
SAME(LCA_CUPTI_DRIVER_STARTED, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
SAME(LCA_CUPTI_ENTER, CUPTI_API_ENTER);
SAME(LCA_CUPTI_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME(LCA_CUPTI_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME(LCA_CUPTI_MULTIPLE_SUBSCRIBERS, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME(LCA_CU_CAPTURE_INVALIDATED, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
SAME(LCA_CU_EXTRA_BUFFER, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
SAME(LCA_CU_LINK_PTX, CU_JIT_INPUT_PTX);
SAME(LCA_CU_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME(LCA_CU_PAGEABLE_ACCESS, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
SAME(LCA_CU_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(LCA_CU_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME(LCA_CU_POINTER_GPU, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME(LCA_CU_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME(LCA_CU_RANGE_SIZE, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME(LCA_CU_DEVICE_MEMORY, CU_MEMORYTYPE_DEVICE);

SAME_PLACE(lca_cupti_call, function, CUpti_CallbackData, functionName);
SAME_PLACE(lca_cupti_call, parameters, CUpti_CallbackData, functionParams);
SAME_PLACE(lca_cupti_call, result, CUpti_CallbackData, functionReturnValue);
SAME_PLACE(lca_cupti_call, context, CUpti_CallbackData, context);
SAME_PLACE(lca_cupti_call, correlation, CUpti_CallbackData, correlationId);

SAME_PLACE(lca_cupti_kernel, start, CUpti_ActivityKernel9, start);
SAME_PLACE(lca_cupti_kernel, end, CUpti_ActivityKernel9, end);
SAME_PLACE(lca_cupti_kernel, grid, CUpti_ActivityKernel9, gridX);
SAME_PLACE(lca_cupti_kernel, block, CUpti_ActivityKernel9, blockX);
SAME_PLACE(lca_cupti_kernel, dynamic_smem, CUpti_ActivityKernel9, dynamicSharedMemory);
SAME_PLACE(lca_cupti_kernel, correlation, CUpti_ActivityKernel9, correlationId);
SAME_PLACE(lca_cupti_kernel, name, CUpti_ActivityKernel9, name);
SAME_PLACE(lca_cupti_kernel, graph, CUpti_ActivityKernel9, graphId);

SAME_PLACE(lca_launch_parameters, block, cuLaunchKernel_params, blockDimX);
SAME_PLACE(lca_launch_parameters, extra, cuLaunchKernel_params, extra);
SAME_PLACE(lca_launch_parameters, arguments, cuLaunchCooperativeKernel_params, kernelParams);
SAME_PLACE(lca_launch_ex_parameters, extra, cuLaunchKernelEx_params, extra);
SAME_PLACE(lca_kernel_node, kernel, CUDA_KERNEL_NODE_PARAMS_v2, kern);
SAME_PLACE(lca_add_node_parameters, node, cuGraphAddKernelNode_v2_params, nodeParams);
SAME_PLACE(lca_load_parameters, from, cuLibraryLoadData_params, code);
SAME_PLACE(lca_link_parameters, length, cuLinkAddData_v2_params, size);
SAME_PLACE(lca_link_done_parameters, cubin, cuLinkComplete_params, cubinOut);

int main(void)
{
    return 0;
}
#endif
