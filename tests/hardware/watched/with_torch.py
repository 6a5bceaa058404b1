"""A PyTorch program that fits a line, and calls one slow launch in the library that it is given."""

import ctypes
import sys

import torch

launch = ctypes.CDLL(sys.argv[1]).launch_scale
launch.argtypes = [ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p]
x = torch.zeros(1 << 23, device="cuda")
for _ in range(10):
    launch(x.data_ptr(), x.numel(), torch.cuda.current_stream().cuda_stream)  # The site.
assert bool((x == 1023).all())

inputs = torch.randn(4096, 64, device="cuda")
wanted = torch.randn(64, 8, device="cuda")
weights = torch.zeros(64, 8, device="cuda", requires_grad=True)
for _ in range(50):
    (inputs @ (weights - wanted)).square().mean().backward()
    with torch.no_grad():
        weights -= 2 * weights.grad
    weights.grad = None
assert torch.allclose(weights, wanted, atol=1e-3)
print("passed")
