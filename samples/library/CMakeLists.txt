cmake_minimum_required(VERSION 3.16)
project(hottest_stacks CXX)

find_package(tconv 1.0 REQUIRED)
add_executable(hottest_stacks hottest_stacks.cpp)
target_link_libraries(hottest_stacks PRIVATE tconv::tconv)
