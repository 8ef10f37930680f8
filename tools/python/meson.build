# The wheel is what has the tags that pyproject.toml lists: this package, the program and its models.
python = import('python').find_installation(pure: false)
subdir('binding')

install_subdir(
  'ecphor',
  exclude_directories: ['__pycache__', 'plot/__pycache__', 'study/__pycache__', 'train/__pycache__'],
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
)

# The program looks in share/, and a wheel's data folder is the prefix above that. The package has
# its own copy, as nothing tells it where an installer put the other.
shipped = []
foreach file : ['camera.ecm', 'digits.ecm', 'photos.ecm', 'README.md']
  shipped += files('../../models' / file)
endforeach
python.install_sources(shipped, subdir: 'ecphor/models')
install_data(
  shipped,
  files('../../models/demo-digits.png', '../../models/demo-numerals.png'),
  install_dir: get_option('datadir') / 'share/ecphor/models',
  install_tag: 'python-runtime',
)

alias_target('python-package', binding, program)
