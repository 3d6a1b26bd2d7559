project('parapet', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'optimization=3', 'debug=true'])

cc = meson.get_compiler('c')

# A fused multiply-add rounds differently, and replies must be the same bytes on every machine.
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-D_GNU_SOURCE',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  '-DPARAPET_VERSION="@0@"'.format(meson.project_version()), language: 'c')

root_include = include_directories('.')
math_dep = cc.find_library('m')
threads_dep = dependency('threads')
cjson_dep = dependency('libcjson', include_type: 'system')
popt_dep = dependency('popt')
uv_dep = dependency('libuv', version: '>=1.44')
websockets_dep = dependency('libwebsockets', version: '>=4.1')
zstd_dep = dependency('libzstd')

subdir('gpu')
subdir('protocol')
subdir('server')
subdir('assets')
subdir('tools')

# Programs are declared here so that they land side by side at the top of the build folder.
program_specs = server_programs + tool_programs
programs = {}
foreach name, spec : program_specs
  programs += {name: executable(name, kwargs: spec, install: true)}
endforeach

criterion_dep = dependency('criterion', required: get_option('tests'))
if criterion_dep.found()
  subdir('tests')
endif
