engine_sources = files('engine.c', 'grid.c', 'judge.c', 'names.c', 'tree.c',
  'host/cpu_engine.c', 'host/plan.c')
engine_deps = [math_dep]
engine_options = {'include_directories': root_include, 'gnu_symbol_visibility': 'hidden'}

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2']
  instruction_sets += {
    'avx2': avx2 + ['-DKERNELS_AVX2'],
    'avx512': avx2 + ['-DKERNELS_AVX512', '-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl',
      '-mprefer-vector-width=512'],
  }
endif
kernel_libs = []
foreach name, flags : instruction_sets
  kernel_libs += static_library('kernels-' + name,
    'host/bands.c', 'host/build.c', 'host/scan.c', 'host/search.c', 'host/sort.c', 'host/stream.c',
    'host/survey.c',
    c_args: flags + ['-fno-trapping-math'], kwargs: engine_options)
endforeach

nvcc = find_program('nvcc', required: get_option('cuda'))
if nvcc.found()
  subdir('device')
else
  engine_sources += files('device/absent.c')
endif

libparapet = both_libraries('parapet', engine_sources, link_whole: kernel_libs,
  dependencies: engine_deps, version: meson.project_version(), install: true,
  kwargs: engine_options)
install_headers('parapet.h')
import('pkgconfig').generate(libparapet, description: 'Exact tower targeting, on a GPU or a CPU')

engine_dep = declare_dependency(link_with: libparapet.get_static_lib(),
  include_directories: root_include, dependencies: engine_deps)
