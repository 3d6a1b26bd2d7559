protocol_sources = files('buffer.c')
protocol_sources += files('recording_reader.c', 'recording_source.c', 'recording_writer.c')
protocol_sources += files(
  'error.c', 'label.c', 'message.c', 'print.c', 'reader.c', 'table.c', 'writer.c',
  'read/dispatch.c', 'read/entity.c', 'read/envelope.c', 'read/field.c', 'read/hint.c',
  'read/json.c', 'read/keys.c', 'read/list.c', 'read/number.c', 'read/order.c', 'read/packed.c',
  'read/radix.c', 'read/rows.c', 'read/segments.c', 'read/shape.c', 'read/squeeze.c',
  'read/text.c', 'read/tick.c', 'read/unknown.c')
protocol_deps = [cjson_dep, zstd_dep, math_dep]

# The matcher and the skimmer are compiled for each width of vector, and read/dispatch.c picks one
# at run time.
matcher_flags = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
  matcher_flags += {'avx2': avx2,
    'avx512': avx2 + ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vbmi2', '-mvpclmulqdq']}
endif
matchers = []
foreach name, flags : matcher_flags
  matchers += static_library('match_' + name, 'read/match.c', 'read/skim.c',
    include_directories: root_include,
    c_args: flags + ['-DPARAPET_MATCHER=parapet_match_' + name,
      '-DPARAPET_SKIMMER=parapet_skim_' + name])
endforeach

protocol_lib = static_library('protocol', protocol_sources, link_whole: matchers,
  include_directories: root_include, dependencies: protocol_deps)
protocol_dep = declare_dependency(link_with: protocol_lib, include_directories: root_include,
  dependencies: protocol_deps)
