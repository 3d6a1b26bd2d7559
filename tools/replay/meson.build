replay_dep = declare_dependency(dependencies: common_dep,
  link_with: static_library('replay', 'explain.c', 'player.c', dependencies: common_dep))
tool_programs += {'parapet-replay': {'sources': files('main.c'), 'dependencies': replay_dep}}
