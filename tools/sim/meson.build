tool_programs += {'parapet-sim': {
  'sources': files('batch.c', 'main.c', 'summary.c', 'tape.c'),
  'dependencies': game_dep}}
