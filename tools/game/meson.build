game_dep = declare_dependency(dependencies: [common_dep, machine_dep],
  link_with: static_library('game', 'assets.c', 'combat.c', 'critters.c', 'geometry.c',
    'json_file.c', 'level.c', 'map.c', 'match.c', 'player.c', 'tiled.c', 'tiled_object.c',
    'units.c', 'waves.c',
    c_args: '-DPARAPET_INSTALLED_ASSETS="@0@"'.format(get_option('prefix') / asset_install_dir),
    dependencies: common_dep))
