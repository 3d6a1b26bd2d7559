# The peers are tuned to the machine that builds them, lose their libraries' assertions, and are never
# installed.
add_languages('cpp', native: false)
peer_options = {'override_options': ['cpp_std=c++17'], 'cpp_args': ['-march=native', '-DNDEBUG']}
executable('peer-cpu', 'cpu.cpp', kwargs: peer_options)
executable('peer-server', 'server.cpp', kwargs: peer_options,
  dependencies: [uv_dep, dependency('simdjson', include_type: 'system')])
if nvcc.found()
  executable('peer-floor', 'floor.cpp', kwargs: peer_options,
    dependencies: [engine_deps, declare_dependency(compile_args: toolkit_include_args)])
endif
configure_file(input: 'gpu.py', output: 'peer-gpu', copy: true)
