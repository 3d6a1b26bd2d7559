suites += {
  'web': {
    'sources': files('access_test.c', 'http_test.c', 'visitor.c', 'watch_test.c',
      'websocket_test.c'),
    'dependencies': [server_test_support, server_dep],
  },
}
