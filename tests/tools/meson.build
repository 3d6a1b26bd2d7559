workbench_sources = files('workbench.c')
suites += {'game': {
  'sources': [files('client_test.c', 'map_test.c', 'match_test.c'), workbench_sources],
  'dependencies': [bot_dep, criterion_dep]}}
