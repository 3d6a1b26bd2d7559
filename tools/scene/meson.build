scene_dep = declare_dependency(dependencies: engine_dep,
  link_with: static_library('scene', 'plain.c', 'scene.c', dependencies: engine_dep))
