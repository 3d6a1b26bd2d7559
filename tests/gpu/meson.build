suites += {'engine': {
  'sources': files('engine.c', 'exact.c', 'fixture.c', 'host.c'),
  'dependencies': [scene_dep, criterion_dep],
}}

failing_calls = ['aligned_alloc', 'calloc', 'realloc']
if nvcc.found()
  failing_calls += ['cudaSetDevice', 'cudaFuncGetAttributes', 'cudaMalloc', 'cudaMallocHost',
    'cudaStreamCreateWithFlags', 'cudaLaunchKernelExC', 'cudaStreamSynchronize', 'cudaFree',
    'cudaFreeHost', 'cudaStreamDestroy']
endif
suites += {'engine-faults': {
  'sources': files('faults.c', 'fixture.c'),
  'dependencies': [scene_dep, criterion_dep],
  'c_args': nvcc.found() ? ['-DHAVE_CUDA'] : [],
  'link_args': '-Wl,--wrap=' + ',--wrap='.join(failing_calls),
}}
