# These need the library alone, so they are built for every target.
golden_library = static_library(
  'golden',
  'associative.cpp',
  'bench.cpp',
  'cases.cpp',
  'episodic.cpp',
  'random_model.cpp',
  'store.cpp',
  cpp_args: ['-ffp-contract=off', '-DECPHOR_MODELS="@0@"'.format(meson.project_source_root() / 'models')],
  dependencies: ecphor_dep,
  include_directories: '..',
  override_options: ['optimization=1'],
  build_by_default: false,
)
golden_dep = declare_dependency(link_with: golden_library, dependencies: ecphor_dep, include_directories: '..')

golden = executable('golden', 'main.cpp', dependencies: [golden_dep, board_dep], build_by_default: false)
if host_machine.system() != 'none'
  test('golden', golden, timeout: 900)
endif

if '-fsanitize=realtime' in get_option('cpp_args')
  executable('realtime', 'realtime.cpp', '../footprint/user.cpp', dependencies: golden_dep)
endif
