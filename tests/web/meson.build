suites += {
  'web': {
    'sources': files('access_test.c', 'http_test.c', 'visitor.c', 'watch_test.c',
      'websocket_test.c'),
    'dependencies': [server_test_support, server_dep],
  },
  'web-inside': {
    'sources': files('inside_test.c', 'visitor.c', '../server/support/inside.c',
      '../server/support/sabotage.c'),
    'dependencies': [server_test_support, server_dep],
    'link_args': sabotage_link_args,
  },
}
