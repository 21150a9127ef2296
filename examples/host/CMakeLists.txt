# A project of its own, which uses an installed hpgc:  cmake -B out -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES CXX)

find_package(hpgc REQUIRED)

add_executable(open_pit open_pit.cpp)
target_compile_features(open_pit PRIVATE cxx_std_17)
target_link_libraries(open_pit PRIVATE hpgc::hpgc)
