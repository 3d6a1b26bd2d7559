# Other folders' tests may use this too, to start a server and talk to it.
server_test_support = declare_dependency(
  link_with: static_library('server-test-support',
    'support/chat.c', 'support/client.c', 'support/process.c', 'support/ticks.c',
    dependencies: [criterion_dep, session_dep]),
  dependencies: [criterion_dep, session_dep])

sabotage_link_args = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'parapet_engine_create',
    'parapet_engine_destroy', 'parapet_engine_describe', 'parapet_target', 'parapet_prepare',
    'parapet_target_slice']
  sabotage_link_args += '-Wl,--wrap=' + name
endforeach

suites += {
  'session': {
    'sources': files('session_test.c', 'situations_test.c'),
    'dependencies': server_test_support,
  },
  'server': {
    'sources': files('allocation_test.c', 'batching_test.c', 'config_test.c', 'connection_test.c',
      'queue_test.c', 'support/inside.c', 'support/sabotage.c'),
    'dependencies': [server_test_support, server_dep],
    'link_args': sabotage_link_args,
  },
  'server-program': {
    'sources': files('gpu_test.c', 'limits_test.c', 'program_test.c'),
    'dependencies': server_test_support,
  },
}
