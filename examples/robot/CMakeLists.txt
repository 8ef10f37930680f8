cmake_minimum_required(VERSION 3.18)
project(robot CXX)

find_package(ecphor 0.1 REQUIRED)

add_executable(robot robot.cpp)
target_link_libraries(robot PRIVATE ecphor::ecphor)
target_compile_definitions(robot PRIVATE MODEL="${ecphor_MODELS_DIR}/camera.ecm")

add_executable(camera camera.cpp)
target_link_libraries(camera PRIVATE ecphor::ecphor)
