if meson.is_cross_build()
  executable(
    'counts',
    'main.cpp',
    cpp_args: '-DECPHOR_BUILD="@0@"'.format(meson.project_build_root()),
    dependencies: [golden_dep, board_dep],
    build_by_default: false,
  )
else
  executable('counts-host', 'host.cpp', dependencies: golden_dep, build_by_default: false)
endif
