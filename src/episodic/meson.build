sources += files(
  'attention.cpp',
  'completion.cpp',
  'convolution.cpp',
  'engine.cpp',
  'first_layer.cpp',
  'frame.cpp',
  'inspect.cpp',
  'model.cpp',
  'networks.cpp',
  'shape.cpp',
  'team.cpp',
  'trace.cpp',
)
