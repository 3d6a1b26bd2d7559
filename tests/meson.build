# Each folder adds entries to `suites`: a name, and the arguments of its Criterion executable.
suites = {}
subdir('fuzz')
subdir('gpu')
subdir('server')
subdir('protocol')
subdir('tools')
subdir('web')

test_environment = environment({
  'PARAPET_SOURCE_DIR': meson.project_source_root(),
  'PARAPET_BUILD_DIR': meson.project_build_root(),
  # Without these, Criterion counts a leak or undefined behaviour as a pass.
  'ASAN_OPTIONS': 'abort_on_error=1:protect_shadow_gap=0',
  'UBSAN_OPTIONS': 'halt_on_error=1:abort_on_error=1:print_stacktrace=1',
})
built_programs = []
foreach name, program : programs
  built_programs += program
endforeach

foreach name, spec : suites
  test(name, executable('test-' + name, kwargs: spec), args: ['--tap=-'], protocol: 'tap',
    env: test_environment, depends: built_programs, timeout: 900)
endforeach
