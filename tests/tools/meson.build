workbench_dep = declare_dependency(sources: files('workbench.c'), dependencies: server_test_support)

suites += {
  'game': {
    'sources': files('client_test.c', 'map_test.c', 'match_test.c', 'timeline_test.c'),
    'dependencies': [workbench_dep, bot_dep],
  },
  'recording': {
    'sources': files('../protocol/recording_test.c', '../server/recorder_test.c'),
    'dependencies': [workbench_dep, recorder_dep],
  },
  'tools': {
    'sources': files('agreement_test.c', 'bench_test.c', 'bot_test.c', 'faulty_server.c',
      'replay_test.c', 'sim_test.c', '../../tools/bench/marks.c'),
    'dependencies': [workbench_dep, replay_dep, threads_dep],
  },
}
