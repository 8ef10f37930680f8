cmake_minimum_required(VERSION 3.18)
project(libraries CXX)

find_package(ecphor 99 QUIET)
if(ecphor_FOUND)
  message(FATAL_ERROR "A request for a later version was met")
endif()
find_package(ecphor REQUIRED)
find_package(ecphor REQUIRED)  # as a second part of a project would

add_library(main OBJECT main.cpp)
target_link_libraries(main PRIVATE ecphor::ecphor)

add_executable(with-static $<TARGET_OBJECTS:main>)
target_link_libraries(with-static PRIVATE ecphor::ecphor ecphor::threads ecphor::opencl)
add_executable(with-shared $<TARGET_OBJECTS:main>)
target_link_libraries(with-shared PRIVATE ecphor::shared ecphor::threads ecphor::opencl)
add_custom_command(TARGET with-shared POST_BUILD COMMAND ecphor::cli --version)
