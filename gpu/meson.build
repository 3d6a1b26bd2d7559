engine_lib = static_library('engine', 'engine.c', 'judge.c', 'names.c',
  include_directories: root_include, dependencies: math_dep)
engine_dep = declare_dependency(link_with: engine_lib, include_directories: root_include,
  dependencies: math_dep)
