# nvcc runs as a custom target: Meson's own CUDA support misses header changes and static linking.
architectures = get_option('gpu_architectures')
if architectures.length() == 0
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  foreach candidate : ['75', '80', '86', '89', '90', '100', '120']
    architectures += ('sm_' + candidate) in known ? [candidate] : []
  endforeach
endif

nvcc_args = ['-std=c++17', '-O3', '-lineinfo', '--fmad=false', '--threads=0',
  '-I' + meson.project_source_root(),
  '-Xcompiler=-fPIC,-fvisibility=hidden,-ffp-contract=off,-Wall,-Wextra',
  '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[0])]
foreach architecture : architectures
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
nvcc_args += get_option('werror') ? ['-Werror=all-warnings', '-Xcompiler=-Werror'] : []

foreach name : ['build', 'cuda_engine', 'dispatch', 'fetch', 'heats', 'scan', 'search', 'staging']
  engine_sources += custom_target(input: name + '.cu', output: name + '.o', depfile: name + '.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

# The runtime is linked statically, so that one binary also starts where there is no CUDA.
toolkit_libraries = import('fs').parent(nvcc.full_path()) / '../lib64'
engine_deps += [cc.find_library('cudart_static', dirs: toolkit_libraries),
  cc.find_library('stdc++'), cc.find_library('rt'), cc.find_library('dl'), threads_dep]
