# What a board's own package would add: start-up code and a linker script.
set(board "${CMAKE_SOURCE_DIR}/ecphor/platform/bare_metal/mps")
target_sources(firmware PRIVATE "${board}/start.cpp" "${board}/semihosting.cpp")
target_link_options(firmware PRIVATE -nostartfiles "-T${board}/mps.ld" -Wl,--defsym=ram_start=0x20000000)
