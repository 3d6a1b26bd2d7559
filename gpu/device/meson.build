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

foreach name : ['build', 'cuda_engine', 'dispatch', 'fetch', 'heats', 'pieces', 'scan', 'search',
  'staging']
  engine_sources += custom_target(input: name + '.cu', output: name + '.o', depfile: name + '.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

# The nvcc on the PATH is often a link or a wrapper, so only its dry run tells where the toolkit is.
toolkit_libraries = []
toolkit_include_args = []
foreach line : run_command(nvcc, '--dryrun', 'any.o', check: true).stderr().split('\n')
  foreach flag : line.replace('"', '').replace('=-', '= -').split(' -')
    if line.startswith('#$ LIBRARIES=') and flag.startswith('L')
      toolkit_libraries += flag.substring(1).strip()
    elif line.startswith('#$ INCLUDES=') and flag.startswith('I')
      toolkit_include_args += ['-isystem', flag.substring(1).strip()]
    endif
  endforeach
endforeach

# The runtime is linked statically, so that one binary also starts where there is no CUDA.
engine_deps += [cc.find_library('cudart_static', dirs: toolkit_libraries),
  cc.find_library('stdc++'), cc.find_library('rt'), cc.find_library('dl'), threads_dep]
