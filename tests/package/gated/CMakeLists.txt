cmake_minimum_required(VERSION 3.18)
project(gated CUDA)

find_package(lcadvise REQUIRED)

add_library(tiles OBJECT tiles.cu)
add_library(archive STATIC $<TARGET_OBJECTS:tiles>)
target_compile_options(tiles PRIVATE -lineinfo -DTILE_BYTES=${TILE_BYTES})
set_target_properties(tiles PROPERTIES CUDA_ARCHITECTURES 80)

lcadvise_check(tiles MIN_OCCUPANCY 10% NO_SPILLS GPU "A100 80GB" OPTIONS --block 128)
lcadvise_check(archive BASELINE kernels.json SARIF kernels.sarif)
