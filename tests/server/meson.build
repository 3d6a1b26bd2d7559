# Other folders' tests may use this too, to start a server and talk to it.
server_test_support = declare_dependency(
  sources: files('support/client.c', 'support/process.c', 'support/ticks.c'),
  dependencies: [criterion_dep, protocol_dep])

suites += {
  'session': {
    'sources': files('session_test.c', 'situations_test.c', 'support/chat.c'),
    'dependencies': [server_test_support, session_dep],
  },
}
