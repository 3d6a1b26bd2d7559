asset_install_dir = get_option('datadir') / 'parapet'
foreach folder : ['maps', 'waves', 'units']
  install_subdir(folder, install_dir: asset_install_dir)
endforeach

# Programs in the build folder find the assets through this link, so an edit needs no rebuild.
run_command('ln', '-sfn', meson.current_source_dir(), meson.current_build_dir() / 'shipped',
  check: true)
