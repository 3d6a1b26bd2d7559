bot_deps = [game_dep, scene_dep, threads_dep]
bot_dep = declare_dependency(dependencies: bot_deps,
  link_with: static_library('bot', 'actor.c', 'client.c', 'histogram.c', 'oracle.c', 'reel.c',
    'summary.c', 'swarm.c', 'timeline.c', 'worker.c', dependencies: bot_deps))
tool_programs += {'parapet-bot': {'sources': files('main.c'), 'dependencies': bot_dep}}
