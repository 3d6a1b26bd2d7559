tool_programs += {'parapet-bench': {
  'sources': files('child.c', 'main.c', 'marks.c', 'peers.c', 'rules.c', 'scenes.c', 'table.c',
    'timing.c', 'spelling.c', 'stages.c', 'server.c', 'rival.c', 'trial.c', 'workload.c'),
  'dependencies': [common_dep, scene_dep, cjson_dep],
}}

if get_option('peers')
  subdir('peers')
endif
