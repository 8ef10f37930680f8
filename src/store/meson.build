sources += files(
  'log.cpp',
)
