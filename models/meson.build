# The program looks for these in models/ beside itself, and in the installed data folder.
foreach file : ['camera.ecm', 'digits.ecm', 'photos.ecm', 'demo-digits.png', 'demo-numerals.png']
  configure_file(
    input: file,
    output: file,
    copy: true,
    install_dir: get_option('datadir') / 'ecphor/models',
  )
endforeach
