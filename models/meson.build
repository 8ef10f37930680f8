# The program looks for these in models/ beside itself, and in the installed data folder.
models_dir = get_option('datadir') / 'ecphor/models'
foreach file : ['camera.ecm', 'digits.ecm', 'photos.ecm', 'demo-digits.png', 'demo-numerals.png', 'README.md']
  configure_file(input: file, output: file, copy: true, install_dir: models_dir, install_tag: 'bin')
endforeach
