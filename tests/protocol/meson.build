suites += {'protocol': {
  'sources': files('allocation_test.c', 'dialect_test.c', 'error_test.c', 'expect.c', 'generate.c',
    'invariance_test.c', 'oracle_test.c', 'order_test.c', 'packed_test.c', 'reader_test.c',
    'skim_test.c', 'transcript.c', 'varied_test.c', 'writer_test.c'),
  'dependencies': [protocol_dep, criterion_dep],
  'link_args': ['-Wl,--wrap=realloc'],
}}
suites += {'protocol-manual': {
  'sources': files('manual_test.c'),
  'dependencies': server_test_support,
}}
