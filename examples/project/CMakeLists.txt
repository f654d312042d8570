cmake_minimum_required(VERSION 3.20)
project(heat C)
include(Tilewright.cmake)

add_executable(heat main.c)
target_compile_definitions(heat PRIVATE WEIGHT=4)
target_compile_options(heat PRIVATE -O3 -march=native)
tilewright_source(heat smooth.c smooth.rhai)
